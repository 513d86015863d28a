#include <tvm/runtime/module.h>
#include <tvm/runtime/nvtx.h>

using namespace tvm::runtime;

int main() { NVTXScopedRange range("main"); }
