CXXFLAGS = -I$(CUDA)/include/nvtx3 -I$(CUDA)/include
