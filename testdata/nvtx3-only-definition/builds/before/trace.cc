#if APP_MODERN
#include <nvtx3/nvToolsExt.h>
#else
#include <nvToolsExt.h>
#endif
