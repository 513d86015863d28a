#define CHECK_CUDA(stream) (cudaStreamSynchronize(stream), cudaGetLastError())

__global__ void step() {}

void record(cudaStream_t stream, cudaGraph_t* graph, bool is_empty) {
  step<<<1, 1, 0, stream>>>();
  CHECK_CUDA(stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  if (is_empty) {
    cudaStreamEndCapture(stream, graph);
    return;
  }
  step<<<2, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, graph);
  step<<<3, 1, 0, stream>>>();
}
