#if !PROFILING
#include "stub.cc"
#endif
