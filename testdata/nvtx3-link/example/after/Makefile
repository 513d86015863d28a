LIBS = -lcudart -ldl
