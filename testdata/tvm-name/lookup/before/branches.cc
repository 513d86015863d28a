#include "common.h"

BEGIN_RUNTIME
#ifdef WIDE
void Run(long size) {
#else
void Run(int size) {
#endif
  NVTXScopedRange range("run");
}
END_RUNTIME
