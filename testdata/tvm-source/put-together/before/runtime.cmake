foreach(part module nvtx tensor)
  list(APPEND RUNTIME_SOURCES ${TVM_ROOT}/src/runtime/${part}.cc)
endforeach()
