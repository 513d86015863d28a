#pragma once
#include <tvm/runtime/nvtx.h>
