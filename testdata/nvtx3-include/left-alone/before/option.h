#ifdef APP_NVTX3
#include <nvtx3/nvToolsExt.h>
#endif
#ifndef APP_NVTX3
#include <nvToolsExt.h>
#endif
