KERNEL = """
#include "ranges.h"
#include <tvm/runtime/nvtx.h>
TVM_DLL void Run();
"""
