#!/bin/sh
c++ -c "$TVM_HOME"/src/runtime/{module,nvtx}.cc
