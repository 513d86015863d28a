#include "../3rdparty/tvm/include/tvm/support/cuda/nvtx.h"
