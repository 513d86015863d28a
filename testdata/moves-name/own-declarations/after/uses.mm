#include <geo/point.h>

using namespace geo;

void Own(int n) {
  for (int area = 0; area < n; ++area) Draw(area);
  auto lambda = [area = n] { return area; };
  { int width = 1, area = width; }
  { auto [width, area] = Measure(); }
  Draw(offsetof(Shape, area), Find()->area);
  goto area;
area:;
}
struct Shape {
  Shape(int area) : size(area) {}
  int size;
};
template <int area, class Point>
Point Make() { return Point(area); }

auto Moved(int n) -> geo::plane::Point {
  if (n < 1 && n > geo::plane::area) Draw(n*geo::plane::area);
  return {n, geo::plane::area};
}
