#include "guard.h"
__global__ void step() {}
const int BLUE = 1;

struct Job {
  const char* name;
  void run() { TRACE_MEMBER(); step<<<1, 1>>>(); }
};
void load() {
  Guard load_range("load", BLUE);
}
void first() {
  Guard nvtx_range("first", BLUE);
  step<<<1, 1>>>();
}
