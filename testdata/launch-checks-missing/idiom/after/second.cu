#include "check.cuh"

__global__ void clear() {}

void reset() {
  clear<<<1, 1>>>();
  CHECK_STREAM(0);
}
