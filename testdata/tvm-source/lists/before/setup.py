import os

sources = [
    "main.cc",
    f"{tvm_home}/src/runtime/nvtx.cc",  # ranges
    os.path.join(tvm_home, "src", "runtime", "nvtx.cc"),
    os.path.join(tvm_home, "src/runtime/nvtx.cc"),
    str(TVM / "src/runtime/nvtx.cc"),
]
pair = ("main.cc", "3rdparty/tvm/src/runtime/nvtx.cc")
