project(app CXX)
add_subdirectory(3rdparty/tvm)
add_executable(app main.mm)
target_compile_definitions(app PRIVATE TVM_NVTX_ENABLED=1)
