#ifdef TVM_RUNTIME_NVTX_H_
#define HAS_RANGES 1
#endif
