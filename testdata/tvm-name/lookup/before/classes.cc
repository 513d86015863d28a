#include "common.h"

namespace app {
struct Timed : NVTXScopedRange {
  using NVTXScopedRange::NVTXScopedRange;
  Timed() : NVTXScopedRange("timed") {}
};
struct Engine {
  Engine();
  void Step();
  int first, second;
};
}  // namespace app

app::Engine::Engine() : first{1}, second{2} { NVTXScopedRange range("construct"); }
void app::Engine::Step() {
  auto* range = new NVTXScopedRange("step");
  range->~NVTXScopedRange();
}
