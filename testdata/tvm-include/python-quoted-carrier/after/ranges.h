#pragma once
#include <tvm/support/cuda/nvtx.h>
