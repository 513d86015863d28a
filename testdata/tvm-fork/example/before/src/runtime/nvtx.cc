#include <tvm/runtime/nvtx.h>
tvm::runtime::NVTXScopedRange::NVTXScopedRange(const char* label) { (void)label; }
