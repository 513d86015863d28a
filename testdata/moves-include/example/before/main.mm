#include <geo/flat/point.h>
