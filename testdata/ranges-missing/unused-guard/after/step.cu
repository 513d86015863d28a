#include "guard.h"
#include <nvtx3/nvToolsExt.h>

#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxFunctionRange() { nvtxRangePop(); }
};
#endif

namespace app {

class Step {};

__global__ void step() {}

void run() {
  NvtxFunctionRange nvtx_range("run");
  step<<<1, 1>>>();
}

}  // namespace app
