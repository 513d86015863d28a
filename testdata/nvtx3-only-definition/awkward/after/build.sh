cmake -DHAS_NVTX3=ON ..
nvcc trace.cc
nvcc -Xcompiler -DHAS_NVTX3 trace.cc
