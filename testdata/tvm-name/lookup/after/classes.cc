#include "common.h"

namespace app {
struct Timed : tvm::support::NVTXScopedRange {
  using NVTXScopedRange::NVTXScopedRange;
  Timed() : NVTXScopedRange("timed") {}
};
struct Engine {
  Engine();
  void Step();
  int first, second;
};
}  // namespace app

app::Engine::Engine() : first{1}, second{2} { tvm::support::NVTXScopedRange range("construct"); }
void app::Engine::Step() {
  auto* range = new tvm::support::NVTXScopedRange("step");
  range->~NVTXScopedRange();
}
