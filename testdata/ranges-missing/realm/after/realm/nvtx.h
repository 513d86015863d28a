#pragma once
namespace Realm {
struct nvtxScopedRange {
  nvtxScopedRange(const char* category, const char* message, int payload);
};
}
