#include <tvm/support/cuda/nvtx.h>

TVM_DLL void Run() { tvm::support::NVTXScopedRange range; }
