import ctypes

ranges = ctypes.CDLL("libnvToolsExt.so")
