#include "tvm/support/cuda/nvtx.h"
