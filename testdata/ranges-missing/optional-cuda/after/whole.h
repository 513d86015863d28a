#pragma once
#include <stddef.h>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
struct NvtxFunctionRange {
  explicit NvtxFunctionRange(const char* name) { nvtxRangePushA(name); }
  ~NvtxFunctionRange() { nvtxRangePop(); }
};
#endif

static __global__ void step() {}
template <bool USE_GLOBAL_MEMORY>
void run() {
  NvtxFunctionRange nvtx_range("run");
  step<<<1, 1>>>();
}
#endif
