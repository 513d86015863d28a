import ctypes

for name in ("libnvToolsExt.so.1",):
    push = ctypes.CDLL(name).nvtxRangePushA
