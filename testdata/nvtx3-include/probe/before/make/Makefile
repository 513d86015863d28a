LIBS = -L$(CUDA_HOME)/lib64 -lnvToolsExt
