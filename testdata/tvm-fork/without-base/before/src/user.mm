#include <tvm/runtime/nvtx.h>

TVM_DLL void Run() { tvm::runtime::NVTXScopedRange range; }
