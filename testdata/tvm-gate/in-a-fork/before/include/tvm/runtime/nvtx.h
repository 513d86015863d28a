#pragma once

namespace tvm::runtime {
class NVTXScopedRange {
 public:
  NVTXScopedRange(const char*) {}
};
}
