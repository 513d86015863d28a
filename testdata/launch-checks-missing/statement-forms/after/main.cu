#include <cstdio>
__global__ void step() {}
#define CHECK(call) do { if (call) puts("failed"); } while (0)
#define CHECKED(launch) do { launch; CHECK(cudaGetLastError()); } while (0)
void checkKernelResult(float* output);

void forms(int n, float* output) {
  step<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECKED((step<<<2, 1>>>()));
  if (n) { (void)step<<<3, 1>>>(); CHECK(cudaGetLastError()); }
  if (n > 1 ? n : 0) { step<<<4, 1>>>(); CHECK(cudaGetLastError()); }
  switch (n)
    case 1: { step<<<5, 1>>>(); CHECK(cudaGetLastError()); }
  n ? (void)0 :
      step<<<6, 1>>>();
  step<<<7, 1>>>();
  CHECK(cudaGetLastError());
  checkKernelResult(output);
  step<<<8, 1>>>();
  CHECK(cudaGetLastError());
  cudaGetLastError();
}

template <bool USE_GLOBAL_MEMORY>
void on_the_host() {
  step<<<9, 1>>>();
  CHECK(cudaGetLastError());
}
