// A TVM from before NVTX.
