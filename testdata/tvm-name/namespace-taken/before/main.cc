#include <tvm/runtime/nvtx.h>

#include "abilities.h"
