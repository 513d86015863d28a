#include "check.cuh"

template <typename T>
struct Box {};
template <typename T, typename F>
__global__ void apply(T, F) {}
__global__ void fill(int) {}

struct Rotation {
  cudaStream_t stream() { return streams[next++ % 2]; }
  cudaStream_t streams[2];
  int next;
};

void run(cudaStream_t stream, cudaStream_t* streams, Rotation& rotation, int n) {
  fill<<<1, 1, 0, stream>>>(1);
  CHECK_STREAM(stream);

  apply<Box<Box<int>>>
      <<<n >> 1, 32, 0, stream>>>(Box<Box<int>>{}, [] __device__(int x) {
        return x >> 1;
      });  // spans lines
  CHECK_STREAM(stream);

  if (n > 1) {
    auto&& launch_stream = streams[n++];
    fill<<<1, 1, 0, launch_stream>>>(2);
    CHECK_STREAM(launch_stream);
  } else {
    fill<<<1, 1>>>(3);
    CHECK_STREAM(0);
  }
  for (int i = 0; i < n; ++i) { auto&& launch_stream = rotation.stream(); fill<<<1, 1, 0, launch_stream>>>(i); CHECK_STREAM(launch_stream); }
  switch (n) {
    case 0:
      {
      auto&& launch_stream = streams[n++];
      fill<<<1, 1, 0, launch_stream>>>(4);
      CHECK_STREAM(launch_stream);
      }
      n = 2;
    case 1: fill << <1, 1 >> >(5); CHECK_STREAM(0); n = 3;
  }
  if (n)
#ifdef WIDE
    {
    fill<<<2, 1>>>(6);
    CHECK_STREAM(0);
    }
#else
    {
    fill<<<1, 1>>>(7);
    CHECK_STREAM(0);
    }
#endif
  n = 0;
}

#define FILL(value, on) \
  do { \
    { auto&& launch_stream = on; fill<<<1, 1, 0, launch_stream>>>(value); CHECK_STREAM(launch_stream); } \
  } while (0)
void by_macro(cudaStream_t stream) { FILL(8, stream); }
