#include <stdio.h>

__global__ void step() {}
#define CHECK(call) do { if ((call) != cudaSuccess) throw 1; } while (0)

void first() {
  step<<<1, 1>>>();
  CHECK(cudaGetLastError());
}

struct Pool {
  ~Pool() {
    step<<<1, 1>>>();
    if (cudaError_t launch_error = cudaPeekAtLastError()) {
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(launch_error));
    }
  }
};
