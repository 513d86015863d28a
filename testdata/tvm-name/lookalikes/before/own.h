#pragma once
namespace Realm {
struct nvtxScopedRange {};
}
namespace mine {
struct NVTXScopedRange {
  explicit NVTXScopedRange(int) {}
};
}  // namespace mine
#define MY_RANGE() NVTXScopedRange my_range(1)
