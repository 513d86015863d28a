#define PROFILING_HEADER <tvm/support/cuda/nvtx.h>
#include PROFILING_HEADER
