#include <tvm/runtime/module.h>
#include <tvm/support/cuda/nvtx.h>

namespace tvm::runtime {
void Load() { support::NVTXScopedRange range("load"); }
}
void Step() { tvm::support::NVTXScopedRange range("step"); }
