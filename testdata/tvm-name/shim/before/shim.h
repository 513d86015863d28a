#include <tvm/runtime/nvtx.h>

namespace tvm::support {
using NVTXScopedRange = runtime::NVTXScopedRange;
}
