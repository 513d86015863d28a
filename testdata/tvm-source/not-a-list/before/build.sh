g++ -c $TVM_HOME/src/runtime/nvtx.cc -o ranges.o
