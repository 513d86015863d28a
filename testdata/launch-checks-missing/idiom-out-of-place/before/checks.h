#pragma once
#include <cstdio>
namespace lib {
inline void verify(cudaError_t) {}
}
#define IN_NAMESPACE(call) verify(call)
#define WITH_LOCAL(call) status = (call)
#define DECLARING(call) cudaError_t error = (call); (void)error
#define JUMPING(call) if (call) goto done
#ifdef DEBUG
#define IN_DEBUG(call) (void)(call)
#endif
