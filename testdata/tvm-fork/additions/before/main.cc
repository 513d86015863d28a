#include "vendor/tvm/include/tvm/runtime/nvtx.h"

using namespace tvm::runtime;

int main() {
  NVTXScopedRange range("main", Shade::kDark);
  NVTXMark("mark");
  return NVTXScopedRange::Depth();
}
