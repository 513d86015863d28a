#cmakedefine APP_PROFILE
#include <nvtx3/nvToolsExt.h>
