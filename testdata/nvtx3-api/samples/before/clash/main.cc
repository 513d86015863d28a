#include <nvToolsExt.h>
bool pause = false;
#if NVTX_VERSION == 2
#endif
