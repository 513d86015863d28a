#include "guard.h"
#include <nvtx3/nvToolsExt.h>

#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxFunctionRange() { nvtxRangePop(); }
};
#endif
__global__ void step() {}

void second() {
  NvtxFunctionRange nvtx_range("second");
  step<<<1, 1>>>();
}
