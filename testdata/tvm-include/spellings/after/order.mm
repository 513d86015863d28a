#include <tvm/runtime/module.h>
#include <tvm/runtime/tensor.h>
#include <tvm/support/cuda/nvtx.h>  // ranges
