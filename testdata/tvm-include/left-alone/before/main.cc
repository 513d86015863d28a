#include "engine/runtime/nvtx.h"
// #include <tvm/runtime/nvtx.h>
/*
#include <tvm/runtime/nvtx.h>
*/
const char* kHelp = R"(
#include <tvm/runtime/nvtx.h>
)";
