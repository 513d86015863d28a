AC_CHECK_LIB([nvToolsExt], [nvtxRangePushA])
