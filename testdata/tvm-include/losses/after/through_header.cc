#include <tvm/runtime/base.h>
#include "profile.h"

const char* Version() { return TVM_VERSION; }
