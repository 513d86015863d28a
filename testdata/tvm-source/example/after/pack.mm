#include "src/runtime/module.cc"
