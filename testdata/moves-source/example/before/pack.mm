#include <shapes/flat.cc>
