#include <tvm/runtime/module.h>
#include <tvm/support/cuda/nvtx.h>

using namespace tvm::runtime;
TVM_DLL void Run() { RunModule(); }
