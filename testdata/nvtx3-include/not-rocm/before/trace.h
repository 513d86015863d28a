#ifdef TRACE_CHIP
#include <nvToolsExt.h>
#endif
#ifdef __HIP_PLATFORM_NVIDIA__
#include <nvToolsExt.h>
#endif
#ifdef APP_NO_HIP
#include <nvToolsExt.h>
#endif
#ifdef USE_ROCM
#include <nvToolsExt.h>
#endif
