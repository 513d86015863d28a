#pragma once
#include <nvtx3/nvToolsExt.h>

namespace app {

class Guard {
 public:
  explicit Guard(const char* name) { nvtxRangePushA(name); }
  ~Guard() { nvtxRangePop(); }
};

}  // namespace app
