#include <nvToolsExt.h> is what this comment says.
A = $(if $(PLUGINS),-ldl) -lnvToolsExt
B = $(if $(X),-lnvToolsExt) $(if $(Y),-lnvToolsExt)
NVCCFLAGS += -include nvToolsExt.h
ifeq ($(USE_NVTOOLSEXT),1)
LIBS += -lnvToolsExt
endif
ifneq ($(wildcard $(CUDA)/include/nvToolsExt.h),)
LIBS += -lnvToolsExt
endif

all:
	nvcc -o info main.cu -lnvToolsExt -o x
	nvcc -o test main.cu $(CUDA)/lib64/libnvToolsExt.so
	g++ -ldl main.o -lnvToolsExt
	$(INSTALL) $(CUDA)/lib64/libnvToolsExt.so $(PREFIX)
	tar cf libraries.tar $(CUDA)/lib64/libnvToolsExt.so
