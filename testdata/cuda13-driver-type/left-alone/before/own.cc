#include <cuda.h>

typedef CUresult (*PFN_cuCtxGetDevice)(CUdevice* device);
PFN_cuCtxGetDevice get_device;
