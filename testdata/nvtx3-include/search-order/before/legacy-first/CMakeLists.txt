project(app CXX)
find_path(MARKS_DIR NAMES nvToolsExt.h HINTS ${CUDA} PATH_SUFFIXES include include/nvtx3)
target_include_directories(app PRIVATE ${MARKS_DIR})
target_link_libraries(app nvToolsExt)
