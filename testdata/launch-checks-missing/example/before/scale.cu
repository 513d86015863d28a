#define CHECK(call) (void)(call)
__global__ void scale() {}

void run(bool twice) {
  scale<<<1, 1>>>();
  CHECK(cudaGetLastError());
  if (twice)
    scale<<<1, 1>>>();
}
