#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

#include "own.h"

using namespace tvm::runtime;

namespace mine {
void Own() {
  NVTXScopedRange own(1);
  MY_RANGE();
  tvm::runtime::NVTXScopedRange theirs("theirs");
  Realm::nvtxScopedRange realm;
}
}  // namespace mine

struct Outer {
  void Early() { NVTXScopedRange nested(1.0); }
  struct NVTXScopedRange {
    NVTXScopedRange(double) {}
  };
  void Late();
};
void Outer::Late() { NVTXScopedRange nested(2.0); }

template <typename NVTXScopedRange>
void Generic() { NVTXScopedRange value; }

void Theirs() { NVTXScopedRange range("theirs"); }
