#include "runtime.h"
__global__ void step() {}

void run() {
  step<<<1, 1>>>();
}
