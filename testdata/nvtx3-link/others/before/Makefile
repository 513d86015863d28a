LIBS = -lcudart -lnvToolsExt -ldl  # not -lnvToolsExt
MORE = -lm \
       -lnvToolsExt \
       -lnvToolsExtHelper
NAMES_OF_LIBS = cudart nvToolsExt
WINDOWS = nvToolsExt64_1.lib cudart.lib
app:
	nvcc main.cu -Xlinker -lnvToolsExt $(addprefix -l,$(NAMES_OF_LIBS))
	@echo "linked with -lnvToolsExt"
	cp $(CUDA)/lib64/libnvToolsExt.so dist/
