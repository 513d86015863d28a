#if defined(WITH_RANGES)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePop()
#endif
