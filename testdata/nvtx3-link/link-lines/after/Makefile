#include <nvToolsExt.h> is what this comment says.
A = $(if $(PLUGINS),-ldl) -ldl
B = $(if $(X),-ldl) $(if $(Y),-ldl)
NVCCFLAGS += -include nvtx3/nvToolsExt.h
ifeq ($(USE_NVTOOLSEXT),1)
LIBS += -ldl
endif
ifneq ($(wildcard $(CUDA)/include/nvtx3/nvToolsExt.h),)
LIBS += -ldl
endif

all:
	nvcc -o info main.cu -ldl -o x
	nvcc -o test main.cu -ldl
	g++ -ldl main.o -ldl
	$(INSTALL) $(CUDA)/lib64/libnvToolsExt.so $(PREFIX)
	tar cf libraries.tar $(CUDA)/lib64/libnvToolsExt.so
