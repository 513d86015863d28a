Task run(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, 0);
  co_await done();
}
