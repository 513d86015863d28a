#include <tvm/runtime/nvtx.h>
tvm::runtime::NVTXScopedRange range;
