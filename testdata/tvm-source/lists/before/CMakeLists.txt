set(SOURCES
    ${TVM_HOME}/src/runtime/module.cc
    ${TVM_HOME}/src/runtime/nvtx.cc)
if(PROFILING)
  list(APPEND SOURCES "${TVM_HOME}/src/runtime/nvtx.cc")
endif()
set(JOINED "main.cc;3rdparty/tvm/src/runtime/nvtx.cc")
add_library(pack ${SOURCES} ${TVM_HOME}/src/runtime/nvtx.cc pack.cc)
install(FILES ${TVM_HOME}/include/tvm/runtime/nvtx.h DESTINATION include)
