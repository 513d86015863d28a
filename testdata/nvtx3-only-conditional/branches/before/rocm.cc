#if defined(APP_USE_NVTX3)
#include <nvtx3/nvToolsExt.h>
#elif defined(USE_ROCM)
#include <roctx.h>
#else
#include <nvToolsExt.h>
#endif
