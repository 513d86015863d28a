#include <tvm/runtime/base.h>
#include <tvm/support/cuda/nvtx.h>  // for ranges
#include <vector>
