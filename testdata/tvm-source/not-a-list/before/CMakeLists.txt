add_library(ranges STATIC ${TVM_HOME}/src/runtime/nvtx.cc)
