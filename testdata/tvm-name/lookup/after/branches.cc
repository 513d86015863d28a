#include "common.h"

BEGIN_RUNTIME
#ifdef WIDE
void Run(long size) {
#else
void Run(int size) {
#endif
  support::NVTXScopedRange range("run");
}
END_RUNTIME
