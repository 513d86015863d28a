#include <cudaTypedefs.h>

#define POINTER(name, version) PFN_##name##_v##version pointer_##name
POINTER(cuInit, 2000);
PFN_cuMemAlloc_v3020 allocate;

#if CUDA_VERSION >= 13000
#define PFN_cuTensorMapEncodeTiled PFN_cuTensorMapEncodeTiled_v12000
#endif
PFN_cuTensorMapEncodeTiled encode;
