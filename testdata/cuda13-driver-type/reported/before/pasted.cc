#include <cudaTypedefs.h>

#define POINTER(name) PFN_##name pointer_##name
POINTER(cuInit);
