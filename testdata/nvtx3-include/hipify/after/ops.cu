#ifdef USE_ROCM
#include <nvToolsExt.h>  // hipify knows only this name
#else
#include <nvtx3/nvToolsExt.h>
#endif
