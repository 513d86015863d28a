#include "common.h"

namespace tvm::runtime::support {}
namespace tvm::runtime {
void Hidden() { NVTXScopedRange range("hidden"); }
}
namespace app {
struct tvm {};
void AlsoHidden() { NVTXScopedRange range("hidden"); }
}
