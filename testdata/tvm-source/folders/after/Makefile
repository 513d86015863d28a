SRCS = $(filter-out $(TVM)/src/runtime/nvtx.cc,$(ALL))
