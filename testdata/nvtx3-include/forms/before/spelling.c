#  include "nvtoolsext.h"
#include <nvToolsExtCudaRt.h>  /* names streams */
// #include <nvToolsExt.h>
#define MY_HAVE_NVTOOLSEXT 1
