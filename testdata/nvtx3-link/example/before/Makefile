LIBS = -lcudart -lnvToolsExt
