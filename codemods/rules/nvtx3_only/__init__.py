"""Drops the fallback to NVTX v2 for good."""

from codemods.rules.nvtx3 import needles, wakes

__all__ = ["needles", "wakes"]

# Sources, definitions and targets change as one.
KEY = "nvtx3-only"
