namespace geo { struct Point; }
namespace geo::plane { struct Mine {}; }  // namespace geo::plane

using namespace geo;
using geo::Point;

double Use(Point point, plane::Mine mine, Legacy first, Legacy second) {
  int flat = mine.flat;
  return geo::measure::area(point) + mine.area() + flat;
}

double Shadowed(double area) {
  using namespace plane;
  return area;
}
