#pragma once

namespace tvm::support {
class NVTXScopedRange {
 public:
  NVTXScopedRange(const char*) {}
};
}
