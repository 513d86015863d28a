#include "common.h"

namespace rt = tvm::runtime;
using Range = tvm::support::NVTXScopedRange;
namespace imported {
using tvm::support::NVTXScopedRange;
void Stays() { NVTXScopedRange range("a"); }
}
void AlsoStays() { imported::NVTXScopedRange range("b"); }
void Local() {
  using namespace tvm;
  tvm::support::NVTXScopedRange first("c");
  ::tvm::support::NVTXScopedRange second("d");
  tvm::support::NVTXScopedRange third("e");
}
