#include "runtime.h"

#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxFunctionRange() { nvtxRangePop(); }
};
#else
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char*) {}
};
#endif
#endif
__global__ void step() {}

void run() {
  NvtxFunctionRange nvtx_range("run");
  step<<<1, 1>>>();
}
