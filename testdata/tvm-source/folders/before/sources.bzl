SRCS = ["main.cc", "@tvm//src/runtime:nvtx.cc"]
