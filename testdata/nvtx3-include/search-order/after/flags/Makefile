CXXFLAGS = -I$(CUDA)/include -I$(CUDA)/include/nvtx3
LIBS = -ldl
