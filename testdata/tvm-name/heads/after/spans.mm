#include <tvm/support/cuda/nvtx.h>
#include <tvm/runtime/module.h>

#define SPAN(label) ::tvm::support::NVTXScopedRange span(label)

auto Open() -> tvm::support::NVTXScopedRange;
void Close(tvm::support::NVTXScopedRange* p) { p->tvm::support::NVTXScopedRange::~NVTXScopedRange(); }

namespace app {
namespace rt = tvm::runtime;
using namespace rt;
auto open = [](const char* label) noexcept -> tvm::support::NVTXScopedRange { return tvm::support::NVTXScopedRange(label); };
void Step() { SPAN("step"); }
namespace detail {
using NVTXScopedRange = tvm::support::NVTXScopedRange;
}
}  // namespace app
