cmake_minimum_required(VERSION 3.18)
project(app CXX)
target_link_libraries(app ${CMAKE_DL_LIBS})
target_include_directories(app PRIVATE $<TARGET_PROPERTY:CUDA::toolkit,INTERFACE_INCLUDE_DIRECTORIES>)
