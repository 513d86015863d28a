#include <nvtx3/nvToolsExt.h>
int main() { nvtxInitialize(0); }
