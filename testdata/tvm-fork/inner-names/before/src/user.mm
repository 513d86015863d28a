#include <tvm/runtime/nvtx.h>

namespace tvm::runtime {
int Pick() { return kBlue + marks::Next(); }
}
