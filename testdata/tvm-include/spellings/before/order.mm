#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>  // ranges
#include <tvm/runtime/tensor.h>
