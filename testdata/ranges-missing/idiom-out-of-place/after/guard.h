#pragma once
#include <nvtx3/nvToolsExt.h>
struct Guard {
  Guard(const char* name, int color = 0) { nvtxRangePushA(name); }
  ~Guard() { nvtxRangePop(); }
};
#define TRACE_MEMBER() Guard traced(this->name)
