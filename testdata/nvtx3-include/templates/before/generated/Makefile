LIBS = -lnvToolsExt
