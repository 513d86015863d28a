#include <tvm/runtime/base.h>
#include <tvm/support/cuda/nvtx.h>

#include "api.h"
