#pragma once
#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

#define BEGIN_RUNTIME namespace tvm { namespace runtime {
#define END_RUNTIME } }
#define SCOPE(label) NVTXScopedRange scope(label)

namespace app {
using namespace tvm::runtime;
}
