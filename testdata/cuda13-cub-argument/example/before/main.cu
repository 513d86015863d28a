#include <cub/cub.cuh>

void sum(void* storage, size_t bytes, int* in, int* out, cudaStream_t stream) {
  cub::DeviceReduce::Sum(storage, bytes, in, out, 64, stream, false);
}
