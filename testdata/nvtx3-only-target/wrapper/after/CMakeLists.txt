if(TARGET app::nvtx3)
  target_link_libraries(core PRIVATE app::nvtx3)
endif()

if(WITH_CUDA)
  if(TARGET app::nvtx3)
    list(APPEND PYTHON_LIBS app::nvtx3)
  endif()
endif()

target_link_libraries(tool cudart)
