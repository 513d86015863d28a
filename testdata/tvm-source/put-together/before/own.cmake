foreach(part timers nvtx)
  list(APPEND SOURCES src/runtime/${part}.cc)
endforeach()
