#include <tvm/runtime/nvtx.h>
#include <tvm/runtime/tensor.h>

using namespace tvm::runtime;

void Step() { NVTXScopedRange range("step"); }
