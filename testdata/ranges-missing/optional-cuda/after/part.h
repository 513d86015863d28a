#pragma once
#include <cstddef>
#ifdef __CUDACC__
#include <nvtx3/nvToolsExt.h>

#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxFunctionRange() { nvtxRangePop(); }
};
#endif
#endif

namespace lib {
#ifdef __CUDACC__
static __global__ void step() {}
inline void run() {
  NvtxFunctionRange nvtx_range("run");
  step<<<1, 1>>>();
}
#endif
}
