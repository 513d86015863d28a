#if __has_include(<tvm/support/cuda/nvtx.h>)
#include <tvm/support/cuda/nvtx.h>
using namespace tvm::support;
#else
#include <tvm/runtime/nvtx.h>
using namespace tvm::runtime;
#endif

void Step() { NVTXScopedRange range("either"); }
