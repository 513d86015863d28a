#pragma once
#define OPEN_LIBRARY namespace library {

OPEN_LIBRARY
#if defined(TRACE_ROCTX)
#include <roctx.h>
#elif TRACE_NVTX
#include <nvToolsExt.h>
inline void Push() { nvtxRangePushA("library"); }
#endif
}
