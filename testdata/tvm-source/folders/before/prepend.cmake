set(PARTS module.cc nvtx.cc)
list(TRANSFORM PARTS PREPEND ${TVM_HOME}/src/runtime/)
