#include <tvm/runtime/module.h>
#include <tvm/support/cuda/nvtx.h>

using namespace tvm::runtime;
using tvm::support::NVTXScopedRange;

int main() { NVTXScopedRange range("main"); }
