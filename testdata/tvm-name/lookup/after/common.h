#pragma once
#include <tvm/runtime/module.h>
#include <tvm/support/cuda/nvtx.h>

#define BEGIN_RUNTIME namespace tvm { namespace runtime {
#define END_RUNTIME } }
#define SCOPE(label) ::tvm::support::NVTXScopedRange scope(label)

namespace app {
using namespace tvm::runtime;
}
