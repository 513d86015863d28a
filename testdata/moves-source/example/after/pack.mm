#include <shapes/plane.cc>
