#include <tvm/runtime/nvtx.h>
void Step() { tvm::runtime::NVTXScopedRange range("step");
