SRCS = main.cc \
       $(TVM_ROOT)/src/runtime/module.cc
OBJS := main.o

pack: main.cc
	$(CXX) $^ -o $@
