#include <tvm/runtime/nvtx.h>

#define RUNTIME(name) ::tvm::runtime::name

using namespace tvm::runtime;

void step() { RUNTIME(NVTXScopedRange) range("step"); }
