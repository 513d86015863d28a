EXTRA = {"3rdparty/tvm/src/runtime/nvtx.cc"}
