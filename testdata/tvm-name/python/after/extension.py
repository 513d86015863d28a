"""Mentions tvm::runtime::NVTXScopedRange; and stays."""

SOURCE = """
#include <tvm/support/cuda/nvtx.h>

void step() { tvm::support::NVTXScopedRange range("step"); }
"""


def render(name):
    return f"namespace tvm::runtime {{\nvoid {name}() {{ support::NVTXScopedRange r(\"{name}\"); }}\n}}"


PIECES = (
    '#include "src/runtime/module.cc"\n'
    '#include "tvm/support/cuda/nvtx.h"\n'
)
MESSAGE = "tvm::runtime::NVTXScopedRange has moved"
