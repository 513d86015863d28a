#include <stdio.h>

__global__ void split() {}

void sort() {
  split<<<1, 1>>>();
}
