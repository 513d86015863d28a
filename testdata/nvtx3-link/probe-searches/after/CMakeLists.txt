find_path(RANGES_INCLUDE NAMES nvtx3/nvToolsExt.h nvToolsExt.h HINTS ${CUDA}/include)
