#if __has_include(<tvm/support/cuda/nvtx.h>)
#include <tvm/support/cuda/nvtx.h>
#endif
