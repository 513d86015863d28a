#include "engine.h"

namespace app {

using tvm::support::NVTXScopedRange;

void First() { NVTXScopedRange range("first"); }
void Second() { NVTXScopedRange range("second"); }

}  // namespace app
