#include <stdio.h>

namespace errors {
inline cudaError_t checkCuda(cudaError_t status) { return status; }
}

__global__ void fold() {}

void reduce() {
  fold<<<1, 1>>>();
  if (cudaError_t launch_error = cudaPeekAtLastError()) {
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(launch_error));
  }
}
