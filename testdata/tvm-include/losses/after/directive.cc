#include <tvm/support/cuda/nvtx.h>

namespace tvm { namespace runtime {} }  // no included header declares it now

using namespace tvm::runtime;
void Step() { tvm::support::NVTXScopedRange range("step"); }
