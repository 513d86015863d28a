cmake -DHAS_NVTX3=ON ..
nvcc "-DHAS_NVTX3" trace.cc
nvcc -Xcompiler -DHAS_NVTX3 trace.cc
