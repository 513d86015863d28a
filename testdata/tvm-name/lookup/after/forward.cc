#include "forward.h"

namespace tvm { namespace support { class NVTXScopedRange; } }
namespace tvm {
namespace runtime {
class Tensor;
void Both(Tensor*, support::NVTXScopedRange*);
}  // namespace runtime
}  // namespace tvm
