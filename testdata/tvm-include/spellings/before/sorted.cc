#include <tvm/runtime/base.h>
#include <tvm/runtime/nvtx.h>  // for ranges
#include <vector>
