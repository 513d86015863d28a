A = user32.lib
B = user32.lib
C_LIBS = "-ldl" -lm
D = -lm
E = -lm
NEEDED := cudart dl
LDFLAGS += $(NEEDED:%=-l%)

stage:
	copy nvToolsExt64_1.lib out
