project(app CXX)
add_library(runtime pack.mm)
target_compile_definitions(runtime PRIVATE TVM_NVTX_ENABLED=1)
add_executable(app main.mm)
