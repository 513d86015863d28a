set(RUNTIME ${TVM_HOME}/src/runtime)
set(ENGINE ${ENGINE_HOME}/src/runtime)
add_library(one one.cc ${ENGINE}/nvtx.cc)
add_library(two two.cc)
