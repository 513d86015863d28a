"""Bring a repository's NVTX profiling code up to date. The Python API is `codemods.api`."""

__version__ = "0.3.0"
