__global__ void scale(int* data) {}

void run(int* data) {
# pragma  omp parallel default(none) shared(data)
  {
    scale<<<1, 1>>>(data);
  }
}
