#if defined(WITH_RANGES) && defined(APP_USE_NVTX3)
#include <nvtx3/nvToolsExt.h>
#elif defined(WITH_RANGES)
#include <nvToolsExt.h>
#else
#define nvtxRangePop()
#endif
