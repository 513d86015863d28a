#include <tvm/runtime/nvtx.h>
namespace tvm::runtime {
static int opened;
NVTXScopedRange::NVTXScopedRange() { ++opened; }
}
