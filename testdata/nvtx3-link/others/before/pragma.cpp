#include <nvToolsExt.h>
#ifdef _MSC_VER
#pragma comment(lib, "nvToolsExt64_1.lib")
#endif
