#if defined(USE_ROCM)
#include <roctx.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
