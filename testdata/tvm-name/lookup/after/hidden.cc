#include "common.h"

namespace tvm::runtime::support {}
namespace tvm::runtime {
void Hidden() { ::tvm::support::NVTXScopedRange range("hidden"); }
}
namespace app {
struct tvm {};
void AlsoHidden() { ::tvm::support::NVTXScopedRange range("hidden"); }
}
