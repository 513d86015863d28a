LIBS = -lcudart
