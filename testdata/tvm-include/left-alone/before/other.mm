#include <mytvm/runtime/nvtx.h>
#include <runtime/nvtx.h>
