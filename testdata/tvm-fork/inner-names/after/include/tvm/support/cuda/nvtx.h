#pragma once

#include <cstddef>

namespace tvm::support {
enum Color { kRed, kBlue };
namespace marks {
inline int Next() { return 1; }
}
class NVTXScopedRange {
 public:
  NVTXScopedRange(const char*) {}
  auto Depth() const -> std::size_t { return 0; }
};
}
