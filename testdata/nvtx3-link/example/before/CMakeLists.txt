cmake_minimum_required(VERSION 3.25)
target_link_libraries(app PRIVATE CUDA::cudart CUDA::nvToolsExt)
