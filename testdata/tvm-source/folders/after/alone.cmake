set(RANGES ${TVM_HOME}/src/runtime/nvtx.cc)
add_library(ranges OBJECT ${RANGES})
