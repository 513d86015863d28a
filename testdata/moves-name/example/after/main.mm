using geo::plane::Point;
int flat = 0;
