#include <tvm/runtime/nvtx.h>

int main() { tvm::runtime::NVTXScopedRange range("main"); }
