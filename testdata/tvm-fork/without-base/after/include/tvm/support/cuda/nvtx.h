#pragma once

#include <tvm/runtime/c_api.h>

namespace tvm::support {
class NVTXScopedRange {};
}
