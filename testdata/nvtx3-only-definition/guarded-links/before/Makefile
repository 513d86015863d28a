A = $(if $(wildcard $(CUDA)/lib64/libnvToolsExt.so),-lnvToolsExt)
B = $(if $(wildcard $(CUDA)/lib64/libnvToolsExt.so),-lnvToolsExt) -ldl
