LIBS = -L$(CUDA_HOME)/lib64 $(if $(wildcard $(CUDA_HOME)/lib64/libnvToolsExt.so),-lnvToolsExt) -ldl
