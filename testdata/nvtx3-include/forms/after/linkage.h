extern "C" {
#include <nvtx3/nvToolsExt.h>
}
