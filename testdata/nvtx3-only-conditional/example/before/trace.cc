#if CUDART_VERSION >= 13000 || defined(APP_USE_NVTX3)
#include <nvtx3/nvToolsExt.h>
#else
#include <nvToolsExt.h>
#endif
