LDFLAGS = -L.
LIBS = $(if $(wildcard $(dir $(shell command -v nvcc))../lib64/libnvToolsExt.so),-lnvToolsExt) -ldl
