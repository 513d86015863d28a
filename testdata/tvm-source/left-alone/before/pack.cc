#include "src/runtime/nvtx.cc"
