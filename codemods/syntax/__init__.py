"""What text means in each language. Nothing here knows of NVTX."""
