#include "../3rdparty/tvm/include/tvm/runtime/nvtx.h"
