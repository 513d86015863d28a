#pragma once
#define OPEN_LIBRARY namespace library {

#if !defined(TRACE_ROCTX) && (TRACE_NVTX)
#include <nvtx3/nvToolsExt.h>
#endif

OPEN_LIBRARY
#if defined(TRACE_ROCTX)
#include <roctx.h>
#elif TRACE_NVTX
inline void Push() { nvtxRangePushA("library"); }
#endif
}
