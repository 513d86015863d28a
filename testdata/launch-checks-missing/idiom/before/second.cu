__global__ void clear() {}

void reset() {
  clear<<<1, 1>>>();
}
