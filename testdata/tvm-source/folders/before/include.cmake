set_property(SOURCE ${TVM_HOME}/src/runtime/nvtx.cc PROPERTY INCLUDE_DIRECTORIES ${CUDA})
