HEADERS = ["<tvm/runtime/nvtx.h>"]
