#include <geo/point.h>

namespace geo {
bool operator!(Point point);
}
