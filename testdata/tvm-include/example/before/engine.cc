#include <tvm/runtime/nvtx.h>

TVM_DLL void Step();
