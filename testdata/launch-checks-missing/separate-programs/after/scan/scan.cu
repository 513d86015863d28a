#include <stdio.h>

inline cudaError_t checkCuda(cudaError_t status) {
  if (status) puts(cudaGetErrorString(status));
  return status;
}

__global__ void sweep() {}

void scan(cudaEvent_t done) {
  sweep<<<1, 1>>>();
  checkCuda(cudaGetLastError());
  checkCuda(cudaEventRecord(done));
}
