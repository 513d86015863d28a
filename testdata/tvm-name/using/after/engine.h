#pragma once
#include <tvm/runtime/module.h>
#include <tvm/support/cuda/nvtx.h>

namespace app {
using namespace tvm::runtime;
inline void InHeader() { tvm::support::NVTXScopedRange range("header"); }
}
