#include "profiling.h"

#include "helpers.h"

namespace tvm {
int Six() { return ::support::Twice(3); }
int Local(int support) { return support; }
}

int Eight() { return support::Twice(4); }
