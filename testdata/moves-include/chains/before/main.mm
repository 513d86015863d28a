#include <geo/a.h>

#include <geo/gone.h>
#include <other/geo.h>
