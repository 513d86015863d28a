add_subdirectory(early)
set_source_files_properties(src/runtime/nvtx.cc PROPERTIES COMPILE_DEFINITIONS TVM_NVTX_ENABLED=1)
add_subdirectory(late)
