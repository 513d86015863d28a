#include "common.h"

namespace rt = tvm::runtime;
using Range = rt::NVTXScopedRange;
namespace imported {
using tvm::runtime::NVTXScopedRange;
void Stays() { NVTXScopedRange range("a"); }
}
void AlsoStays() { imported::NVTXScopedRange range("b"); }
void Local() {
  using namespace tvm;
  runtime::NVTXScopedRange first("c");
  ::tvm::runtime::NVTXScopedRange second("d");
  app::NVTXScopedRange third("e");
}
