namespace tvm::runtime {
struct NVTXScopedRange {
  NVTXScopedRange(const char*);
};
}
