#include "guard.h"

namespace app {

class Step {};

__global__ void step() {}

void run() {
  step<<<1, 1>>>();
}

}  // namespace app
