check_cxx_source_compiles("#include <tvm/runtime/nvtx.h>
int main() { tvm::runtime::NVTXScopedRange range(0); }" HAS_RANGES)
