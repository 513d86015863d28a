TVM_DLL void Exported();
