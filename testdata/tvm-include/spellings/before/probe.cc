#if __has_include(<tvm/runtime/nvtx.h>)
#include <tvm/runtime/nvtx.h>
#endif
