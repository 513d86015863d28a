#pragma once

namespace tvm::runtime {
class Stream;
class NVTXScopedRange {
 public:
  NVTXScopedRange(const char*) {}
  void On(Stream*) {}
};
}
