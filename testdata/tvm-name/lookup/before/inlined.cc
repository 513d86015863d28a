#include "common.h"
namespace app {
#include "body.inl"
}
