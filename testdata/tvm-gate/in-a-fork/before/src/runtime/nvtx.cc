#include <tvm/runtime/nvtx.h>
