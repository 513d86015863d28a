"""Mentions tvm::runtime::NVTXScopedRange; and stays."""

SOURCE = """
#include <tvm/runtime/nvtx.h>

void step() { tvm::runtime::NVTXScopedRange range("step"); }
"""


def render(name):
    return f"namespace tvm::runtime {{\nvoid {name}() {{ NVTXScopedRange r(\"{name}\"); }}\n}}"


PIECES = (
    '#include "src/runtime/module.cc"\n'
    '#include "src/runtime/nvtx.cc"\n'
    '#include "tvm/runtime/nvtx.h"\n'
)
MESSAGE = "tvm::runtime::NVTXScopedRange has moved"
