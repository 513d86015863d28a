cdef extern from "nvToolsExt.h":
    int nvtxRangePop()
