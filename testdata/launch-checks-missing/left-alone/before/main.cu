#define CHECK(call) (void)(call)
__global__ void step() {}

cudaError_t run(bool wide) {
  if (wide) {
    step<<<2, 1>>>();
  } else {
    step<<<1, 1>>>();
  }
  CHECK(cudaGetLastError());

  step<<<1, 1>>>();
  cudaDeviceSynchronize();
  CHECK(cudaPeekAtLastError());

  // step<<<1, 1>>>();
  step<<<1, 1>>>();
  wide = false;
  return cudaGetLastError();
}
