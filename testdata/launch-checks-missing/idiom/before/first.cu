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

  if (n > 1)
    fill<<<1, 1, 0, streams[n++]>>>(2);
  else
    fill<<<1, 1>>>(3);
  for (int i = 0; i < n; ++i) fill<<<1, 1, 0, rotation.stream()>>>(i);
  switch (n) {
    case 0:
      fill<<<1, 1, 0, streams[n++]>>>(4);
      n = 2;
    case 1: fill << <1, 1 >> >(5); n = 3;
  }
  if (n)
#ifdef WIDE
    fill<<<2, 1>>>(6);
#else
    fill<<<1, 1>>>(7);
#endif
  n = 0;
}

#define FILL(value, on) \
  do { \
    fill<<<1, 1, 0, on>>>(value); \
  } while (0)
void by_macro(cudaStream_t stream) { FILL(8, stream); }
