#define TVM_DLL
