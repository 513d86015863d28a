#!/bin/sh
g++ main.cc \
  -o pack
files=(
  main.cc
)
echo "no need to build src/runtime/nvtx.cc by hand"
