#if CUDA_VERSION >= 13000
#define APP_NEW_NVTX
#endif
#ifdef APP_NEW_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#include <nvToolsExt.h>
#endif
