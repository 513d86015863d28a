void Inlined() { NVTXScopedRange range("inlined"); }
