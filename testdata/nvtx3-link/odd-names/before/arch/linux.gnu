CXX = g++
LIBS := -lcudart \
  -lnvToolsExt
