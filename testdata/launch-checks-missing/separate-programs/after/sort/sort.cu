#include <stdio.h>

__global__ void split() {}

void sort() {
  split<<<1, 1>>>();
  if (cudaError_t launch_error = cudaPeekAtLastError()) {
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(launch_error));
  }
}
