app: main.cc
