#include <runtime/nvtx.cc>
#include CONCAT(TVM_SOURCE_DIR,/src/runtime/nvtx.cc)
#if PROFILING
#include "../3rdparty/tvm/src/runtime/nvtx.cc"
#else
#include "stub.cc"
#endif
