#include <nvToolsExt.h>
nvtxInitializationAttributes_t attributes;
