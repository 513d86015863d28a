args += '-DHAS_NVTX3'
