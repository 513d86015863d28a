#include <nvtx3/nvtx3.hpp>
__global__ void scale() {}

void setup() { nvtx3::scoped_range range{"setup"}; }
void run() {
  nvtx3::scoped_range range{"run"};
  scale<<<1, 1>>>();
}
