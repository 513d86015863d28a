#  include "nvtx3/nvToolsExt.h"
#include <nvtx3/nvToolsExtCudaRt.h>  /* names streams */
// #include <nvToolsExt.h>
#define MY_HAVE_NVTOOLSEXT 1
