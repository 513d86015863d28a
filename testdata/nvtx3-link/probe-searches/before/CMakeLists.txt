find_path(RANGES_INCLUDE nvToolsExt.h HINTS ${CUDA}/include)
