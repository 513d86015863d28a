#include <tvm/runtime/nvtx.h>

#include "api.h"
