#ifdef TRACE_CHIP
#include <nvtx3/nvToolsExt.h>
#endif
#ifdef __HIP_PLATFORM_NVIDIA__
#include <nvtx3/nvToolsExt.h>
#endif
#ifdef APP_NO_HIP
#include <nvtx3/nvToolsExt.h>
#endif
#ifdef USE_ROCM
#include <nvToolsExt.h>
#endif
