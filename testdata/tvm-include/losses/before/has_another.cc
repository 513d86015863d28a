#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

using namespace tvm::runtime;
TVM_DLL void Run() { RunModule(); }
