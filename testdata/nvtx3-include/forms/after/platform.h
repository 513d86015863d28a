#ifdef _WIN32
#include <nvtx3/nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
