extern "C" {
#include <nvToolsExt.h>
}
