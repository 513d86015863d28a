namespace geo { struct Pt; }
namespace geo::flat { struct Mine {}; }  // namespace geo::flat

using namespace geo;
using geo::Pt;

double Use(Pt point, flat::Mine mine, Legacy first, Legacy second) {
  int flat = mine.flat;
  return flat::area(point) + mine.area() + flat;
}

double Shadowed(double area) {
  using namespace flat;
  return area;
}
