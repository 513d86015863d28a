namespace tvm::support {
struct NVTXScopedRange {
  NVTXScopedRange(const char* label) { (void)label; }
};
}
