#include "nvToolsExt.h" /* for the
   ranges */
void mark();
