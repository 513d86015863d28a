add_subdirectory(early)
add_compile_definitions(TVM_NVTX_ENABLED=1)
add_subdirectory(late)
