#include <geo/plane/point.h>
