set(SOURCES
    ${TVM_HOME}/src/runtime/module.cc)
set(JOINED "main.cc")
add_library(pack ${SOURCES} pack.cc)
install(FILES ${TVM_HOME}/include/tvm/support/cuda/nvtx.h DESTINATION include)
