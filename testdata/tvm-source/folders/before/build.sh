c++ main.cc "${TVM_HOME:-../tvm}/src/runtime/nvtx.cc" -o main
