#include "common.h"

namespace app {
void Step() {
  int big = 1'000'000;  // NVTXScopedRange stays in a comment
  NVTXScopedRange range("NVTXScopedRange" R"x(")x");
  SCOPE("macro");
}
}  // namespace app
