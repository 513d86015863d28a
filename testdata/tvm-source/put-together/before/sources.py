PARTS = ["module", "nvtx"]
SOURCES = [f"3rdparty/tvm/src/runtime/{part}.cc" for part in PARTS]
