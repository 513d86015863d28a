#include <tvm/runtime/nvtx.h>
#include <tvm/runtime/module.h>

#define SPAN(label) rt::NVTXScopedRange span(label)

auto Open() -> tvm::runtime::NVTXScopedRange;
void Close(tvm::runtime::NVTXScopedRange* p) { p->tvm::runtime::NVTXScopedRange::~NVTXScopedRange(); }

namespace app {
namespace rt = tvm::runtime;
using namespace rt;
auto open = [](const char* label) noexcept -> NVTXScopedRange { return NVTXScopedRange(label); };
void Step() { SPAN("step"); }
namespace detail {
using NVTXScopedRange = NVTXScopedRange;
}
}  // namespace app
