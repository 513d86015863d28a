#include <nvToolsExt.h>
int main() { nvtxInitialize(0); }
