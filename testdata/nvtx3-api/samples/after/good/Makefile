LIBS = -ldl
