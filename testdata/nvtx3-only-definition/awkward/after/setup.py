Extension("a", extra_compile_args=["-Xcompiler", "-DHAS_NVTX3", "-O2"])
