LIBS = -lcudart -ldl  # not -lnvToolsExt
MORE = -lm \
       -ldl \
       -lnvToolsExtHelper
NAMES_OF_LIBS = cudart dl
WINDOWS = cudart.lib
app:
	nvcc main.cu -Xlinker -ldl $(addprefix -l,$(NAMES_OF_LIBS))
	@echo "linked with -lnvToolsExt"
	cp $(CUDA)/lib64/libnvToolsExt.so dist/
