#include <geo/deep/v2/c.h>

#include <geo/gone.h>
#include <other/geo.h>
