#include <tvm/runtime/nvtx.h>

using namespace tvm::runtime;
void Step() { NVTXScopedRange range("step"); }
