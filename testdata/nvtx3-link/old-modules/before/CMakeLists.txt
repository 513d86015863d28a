cmake_minimum_required(VERSION 3.18)
project(app CXX)
target_link_libraries(app ${CUDA_nvToolsExt_LIBRARY})
target_include_directories(app PRIVATE $<TARGET_PROPERTY:CUDA::nvToolsExt,INTERFACE_INCLUDE_DIRECTORIES>)
