#include "profile.h"

const char* Version() { return TVM_VERSION; }
