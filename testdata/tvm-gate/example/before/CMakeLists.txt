project(app CXX)
add_subdirectory(3rdparty/tvm)
add_executable(app main.mm)
