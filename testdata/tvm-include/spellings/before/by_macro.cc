#define PROFILING_HEADER <tvm/runtime/nvtx.h>
#include PROFILING_HEADER
