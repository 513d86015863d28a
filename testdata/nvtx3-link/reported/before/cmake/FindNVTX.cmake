find_library(NVTX_LIBRARY nvToolsExt)
