#define CHECK_CUDA(stream) (cudaStreamSynchronize(stream), cudaGetLastError())

#include <stdio.h>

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
  if (cudaError_t launch_error = cudaPeekAtLastError()) {
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(launch_error));
  }
  cudaStreamEndCapture(stream, graph);
  step<<<3, 1, 0, stream>>>();
  CHECK_CUDA(stream);
}
