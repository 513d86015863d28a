#pragma once
#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

namespace app {
using namespace tvm::runtime;
inline void InHeader() { NVTXScopedRange range("header"); }
}
