void note(cudaStream_t, const char*);
template <char C>
__global__ void step() {}

void run(cudaStream_t stream) {
  step<'"'><<<1, 1, 0, stream>>>();
  note(stream, "step<'\"'> failed");
}
