#include <nvToolsExtMeta.h>
