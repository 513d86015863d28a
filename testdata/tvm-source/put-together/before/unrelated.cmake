# These parts no longer hold nvtx.
foreach(part module tensor)
  list(APPEND RUNTIME_SOURCES ${TVM_ROOT}/src/runtime/${part}.cc)
endforeach()
