"""Follows apache/tvm commit 66a4bcd4, which moved `nvtx.h` and made it header-only."""

import re
from collections.abc import Iterable

from codemods.model.change import Finding
from codemods.model.languages import CMAKE, language_of
from codemods.model.options import Options
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.rules import Rule

lazy from ._results import unforeseen

# A header, its names, its source and a fork's copy of them move together or not at all.
_MOVE = [Rule("tvm", name) for name in ("fork", "include", "name", "source")]
PREREQUISITES = {rule: [*_MOVE, Rule("tvm", "hazard")] for rule in _MOVE}


def needles(options: Options) -> list[str]:
    return ["nvtx"]


def mentions(tree: Tree) -> Iterable[Finding]:
    return unforeseen(tree)


def is_relevant(source: Source, options: Options) -> bool:
    text = source.text
    if re.search(r"""src/runtime/[$%@{,"']""", text) and "nvtx" in text:
        return True  # a path may be put together here
    is_cmake = language_of(source.path) == CMAKE
    if is_cmake and "TVM_NVTX_ENABLED" not in text and re.search(rb"tvm(?<!\wtvm)", source.lowered):
        return bool(re.search(r"(?i)add_subdirectory|FetchContent|CPMAdd|nvtx", text))
    if re.search(r"NVTX(?:Scope|(?<=TVM_RUNTIME_NVTX)_H_|(?<=TVM_NVTX)_FUNC)", text):
        return True
    return bool(re.search(r"nvtx\.(?:cc|o|h(?<!cuda/nvtx\.h))\b", text))
