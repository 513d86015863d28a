#include "engine.h"

namespace app {

void First() { NVTXScopedRange range("first"); }
void Second() { NVTXScopedRange range("second"); }

}  // namespace app
