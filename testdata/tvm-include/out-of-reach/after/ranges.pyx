# Wraps tvm/runtime/nvtx.h.
cdef extern from "tvm/runtime/nvtx.h":
    pass
