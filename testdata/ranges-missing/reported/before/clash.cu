__global__ void sync() {}

void run() {
  sync<<<1, 1>>>();
}
