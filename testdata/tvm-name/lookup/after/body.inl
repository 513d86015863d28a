void Inlined() { tvm::support::NVTXScopedRange range("inlined"); }
