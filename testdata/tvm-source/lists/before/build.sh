#!/bin/sh
g++ main.cc \
  "$TVM_HOME/src/runtime/nvtx.cc" \
  "$TVM_HOME"/src/runtime/nvtx.cc -o pack
files=(
  main.cc
  ${TVM_HOME}/src/runtime/nvtx.cc
)
echo "no need to build src/runtime/nvtx.cc by hand"
