CXX = g++
LIBS := -lcudart \
  -ldl
