A = -Xlinker nvToolsExt64_1.lib user32.lib
B = "C:/Program Files/My Tools/nvToolsExt64_1.lib" user32.lib
C_LIBS = "/opt/my cuda/libnvToolsExt.so" -lm
D = -l"nvToolsExt64_1" -lm
E = -l nvToolsExt64_1 -lm
NEEDED := cudart nvToolsExt
LDFLAGS += $(NEEDED:%=-l%)

stage:
	copy nvToolsExt64_1.lib out
