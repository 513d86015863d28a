#include <cudaTypedefs.h>

PFN_cuTensorMapEncodeTiled_v12000 encode;
