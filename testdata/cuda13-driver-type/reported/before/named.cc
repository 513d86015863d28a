#include <cudaTypedefs.h>

PFN_cuInit init;
PFN_cuMemAlloc allocate;
