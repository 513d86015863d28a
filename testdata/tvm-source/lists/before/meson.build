sources = files('main.cc', '3rdparty/tvm/src/runtime/nvtx.cc')
