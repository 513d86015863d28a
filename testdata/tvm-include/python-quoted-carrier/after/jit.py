KERNEL = """
#include <tvm/runtime/base.h>
#include "ranges.h"
#include <tvm/support/cuda/nvtx.h>
TVM_DLL void Run();
"""
