#include "src/runtime/module.cc"
#ifdef WITH_PROFILING
#include "src/runtime/nvtx.cc"
#endif
