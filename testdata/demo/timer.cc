#include <nvToolsExt.h>

void Tick() { nvtxMarkA("tick"); }
