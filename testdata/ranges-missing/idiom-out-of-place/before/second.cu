#include "guard.h"
__global__ void step() {}

void second() {
  step<<<1, 1>>>();
}
