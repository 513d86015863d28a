#include "vendor/tvm/include/tvm/support/cuda/nvtx.h"

namespace tvm { namespace runtime {} }  // no included header declares it now

using namespace tvm::runtime;

int main() {
  tvm::support::NVTXScopedRange range("main", tvm::support::Shade::kDark);
  tvm::support::NVTXMark("mark");
  return tvm::support::NVTXScopedRange::Depth();
}
