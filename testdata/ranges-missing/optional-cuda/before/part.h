#pragma once
#include <cstddef>

namespace lib {
#ifdef __CUDACC__
static __global__ void step() {}
inline void run() {
  step<<<1, 1>>>();
}
#endif
}
