SRCS = ["main.cc"]
