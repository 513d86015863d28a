using geo::flat::Point;
int flat = 0;
