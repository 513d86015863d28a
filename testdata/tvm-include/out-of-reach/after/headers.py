HEADERS = ["<tvm/support/cuda/nvtx.h>"]
