#if __has_include(<nvToolsExt.h>)
#include <nvToolsExt.h>
#endif
