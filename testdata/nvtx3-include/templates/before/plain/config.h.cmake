#cmakedefine APP_PROFILE
#include <nvToolsExt.h>
