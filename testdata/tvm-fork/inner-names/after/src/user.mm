#include <tvm/support/cuda/nvtx.h>

namespace tvm::runtime {
int Pick() { return support::kBlue + support::marks::Next(); }
}
