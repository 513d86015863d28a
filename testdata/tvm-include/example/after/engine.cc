#include <tvm/runtime/base.h>
#include <tvm/support/cuda/nvtx.h>

TVM_DLL void Step();
