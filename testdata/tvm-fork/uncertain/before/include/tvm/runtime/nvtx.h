namespace tvm::runtime {
struct NVTXScopedRange {
  NVTXScopedRange();
};
}
