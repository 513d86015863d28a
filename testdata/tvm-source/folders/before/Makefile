SRCS = $(filter-out $(TVM)/src/runtime/nvtx.cc,$(ALL))
ifdef RANGES
SRCS += $(TVM)/src/runtime/nvtx.cc
endif
