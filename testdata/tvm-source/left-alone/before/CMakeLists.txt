add_library(own src/runtime/nvtx.cc ${ENGINE_DIR}/src/runtime/nvtx.cc)
