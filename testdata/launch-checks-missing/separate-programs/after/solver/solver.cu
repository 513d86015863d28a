#include "solver.h"

__global__ void relax() {}

void solve() {
  relax<<<1, 1>>>();
  check_call(cudaGetLastError(), __FILE__, __LINE__);
  relax<<<2, 1>>>();
  check_call(cudaGetLastError(), __FILE__, __LINE__);
}
