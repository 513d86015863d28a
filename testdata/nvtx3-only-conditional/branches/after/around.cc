#ifndef ROCM_ON_WINDOWS
#include <nvtx3/nvtx3.hpp>
#else
#include <stub.h>
#endif

#if defined(VERBOSE)
int verbose;
#else
int quiet;
#endif
