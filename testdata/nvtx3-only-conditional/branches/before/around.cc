#ifndef ROCM_ON_WINDOWS
#ifdef APP_USE_NVTX3
#include <nvtx3/nvtx3.hpp>
#else  // APP_USE_NVTX3
#include <nvToolsExt.h>
#endif  // APP_USE_NVTX3
#else
#include <stub.h>
#endif

#if defined(APP_USE_NVTX3) && defined(VERBOSE)
int verbose;
#elif !defined(APP_USE_NVTX3)
int legacy;
#else
int quiet;
#endif
