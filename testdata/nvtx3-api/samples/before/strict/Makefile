CFLAGS = -std=c99
LIBS = -lnvToolsExt
