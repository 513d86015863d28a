LDFLAGS = -L.
LIBS = -lnvToolsExt
