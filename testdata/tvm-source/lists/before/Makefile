SRCS = main.cc \
       $(TVM_ROOT)/src/runtime/module.cc \
       $(TVM_ROOT)/src/runtime/nvtx.cc
SRCS += $(TVM_ROOT)/src/runtime/nvtx.cc
OBJS := $(TVM_ROOT)/src/runtime/nvtx.o main.o

pack: main.cc $(TVM_ROOT)/src/runtime/nvtx.cc
	$(CXX) $^ -o $@
