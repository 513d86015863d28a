#include <nvToolsExt.h>

int main(void) { return nvtxInitialize(0); }
