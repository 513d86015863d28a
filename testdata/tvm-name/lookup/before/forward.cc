#include "forward.h"

namespace tvm {
namespace runtime {
class Tensor;
class NVTXScopedRange;
void Both(Tensor*, NVTXScopedRange*);
}  // namespace runtime
}  // namespace tvm
