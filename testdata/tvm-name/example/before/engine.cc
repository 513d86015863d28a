#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

namespace tvm::runtime {
void Load() { NVTXScopedRange range("load"); }
}
void Step() { tvm::runtime::NVTXScopedRange range("step"); }
