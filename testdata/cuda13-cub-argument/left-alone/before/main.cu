#include <cub/cub.cuh>

struct Either {
  __device__ bool operator()(bool a, bool b) const { return a || b; }
};

void any(void* storage, size_t bytes, bool* in, bool* out, cudaStream_t debug_stream) {
  cub::DeviceReduce::Reduce(storage, bytes, in, out, 64, Either(), false);
  cub::DeviceReduce::Reduce(storage, bytes, in, out, 64, Either(), false, debug_stream);
#if CUB_VERSION < 200000
  cub::DeviceReduce::Reduce(storage, bytes, in, out, 64, Either(), false, debug_stream, true);
#endif
}

using Reduce = cub::BlockReduce<int, (256 >> 1), cub::BLOCK_REDUCE_RAKING, 1, 1>;
