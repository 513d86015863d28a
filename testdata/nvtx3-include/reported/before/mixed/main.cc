#include <nvToolsExt.h>
#include "either.h"
