#ifdef REALM_USE_NVTX
#include "realm/nvtx.h"
#endif
__global__ void step() {}

namespace Realm {
void plan(int size) {
#ifdef REALM_USE_NVTX
  nvtxScopedRange scope("cuda", "plan", size);
#endif
}
}  // namespace Realm

void copy() {
#ifdef REALM_USE_NVTX
  Realm::nvtxScopedRange scope("cuda", "copy", 0);
#endif
  step<<<1, 1>>>();
}
