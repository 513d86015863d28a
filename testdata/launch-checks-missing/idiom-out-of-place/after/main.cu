#include "checks.h"
__global__ void step() {}

namespace lib {
void a() { step<<<1, 1>>>(); IN_NAMESPACE(cudaGetLastError()); }
}
void b(cudaError_t& status) { step<<<1, 1>>>(); WITH_LOCAL(cudaGetLastError()); }
void c() { step<<<1, 1>>>(); DECLARING(cudaGetLastError()); }
#ifdef DEBUG
void d() { step<<<1, 1>>>(); IN_DEBUG(cudaGetLastError()); }
#endif
#define UNDEFINED(call) (void)(call)
void e() { step<<<1, 1>>>(); UNDEFINED(cudaGetLastError()); }
#undef UNDEFINED
struct Job {
  void member(cudaError_t);
  void f() { step<<<1, 1>>>(); member(cudaGetLastError()); }
};
void g() {
  auto local = [](cudaError_t) {};
  step<<<1, 1>>>();
  local(cudaGetLastError());
}

void run() {
  step<<<1, 1>>>();
  if (cudaError_t launch_error = cudaPeekAtLastError()) {
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(launch_error));
  }
  int blocks = 2;
  step<<<blocks, 1>>>();
  JUMPING(cudaGetLastError());
  step<<<blocks, 2>>>();
  JUMPING(cudaGetLastError());
done:;
}
