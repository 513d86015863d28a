#ifdef WITH_TVM
#include <tvm/runtime/nvtx.h>
using namespace tvm::runtime;
#else
struct NVTXScopedRange {
  NVTXScopedRange(const char*) {}
};
#endif

void Step() { NVTXScopedRange range("step"); }
