#include <tvm/runtime/nvtx.h>

namespace tvm::runtime {
auto NVTXScopedRange::Depth() const -> std::size_t { return 0; }
}
