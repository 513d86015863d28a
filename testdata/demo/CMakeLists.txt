cmake_minimum_required(VERSION 3.25)
project(demo CXX)

add_subdirectory(3rdparty/tvm)
find_package(CUDAToolkit REQUIRED)

add_library(demo engine.cc timer.cc)
target_link_libraries(demo PRIVATE tvm_runtime CUDA::nvToolsExt)
