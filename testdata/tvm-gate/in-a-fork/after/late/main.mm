#include <tvm/support/cuda/nvtx.h>

int main() { tvm::support::NVTXScopedRange range("main"); }
