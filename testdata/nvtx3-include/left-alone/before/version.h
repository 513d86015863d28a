#if CUDART_VERSION >= 12090
#include <nvtx3/nvToolsExt.h>
#else
#include <nvToolsExt.h>
#endif
