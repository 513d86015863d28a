ifeq ($(shell test $(CUDA_MAJOR) -lt 13; echo $$?),0)
LIBS += -L$(CUDA)/lib64 $(if $(wildcard $(CUDA)/lib64/libnvToolsExt.so),-lnvToolsExt) -ldl
else
FLAGS += -DUSE_NVTX3
endif
