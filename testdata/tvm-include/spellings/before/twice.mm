#include <tvm/runtime/nvtx.h>
#include <tvm/support/cuda/nvtx.h>
