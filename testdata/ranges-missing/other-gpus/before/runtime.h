#pragma once
#ifdef USE_HIP
#define cudaError_t hipError_t
#define cudaGetErrorString hipGetErrorString
#endif
