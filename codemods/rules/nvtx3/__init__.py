"""Moves from NVTX v2, which CUDA 12.9 removed, to NVTX3."""

import re
from collections.abc import Iterator

from codemods.model.change import Finding
from codemods.model.languages import BINARY, CMAKE, CPP, language_of
from codemods.model.options import Options
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.rules import Rule
lazy from codemods.analysis.nvtx.graph import will_ask_for_includers
lazy from codemods.analysis.nvtx.mentions import Mentions
lazy from codemods.analysis.nvtx.names import LEGACY

_API, _INCLUDE, _LINK = (Rule("nvtx3", name) for name in ("api", "include", "link"))
CMAKE_NEEDLES = ["package(Torch", "package (Torch", "package( Torch", "package ( Torch"]
PREREQUISITES = {_INCLUDE: [_API, Rule("nvtx3", "mention")], _LINK: [_INCLUDE]}


def needles(options: Options) -> list[str]:
    return ["nvToolsExt", "nvtx"]


def is_relevant(source: Source, options: Options) -> bool:
    text = source.lowered
    if language_of(source.path) == CMAKE and re.search(rb"package\s*\(\s*torch\b", text):
        return True
    if b"libtorch/cu" in text:
        return source.language != BINARY
    if b"nvtoolsext" not in text or source.language == BINARY:
        return False
    return bool(LEGACY.search(source.text))


def idle_rules(tree: Tree) -> list[Rule]:
    return [_API, _INCLUDE, _LINK] if tree.with_submodules.shared(Mentions).are_plain else []


def start_searches(tree: Tree) -> None:
    tree = tree.with_submodules
    will_ask_for_includers(tree, [s.path for s in tree.shared(Mentions).files if s.language == CPP])


def mentions(tree: Tree) -> Iterator[Finding]:
    message = (
        "CUDA 12.9 removed the legacy NVTX, and this use of its name is not understood; include "
        "nvtx3/nvToolsExt.h and link dl, or link nvtx3interop where a library is needed"
    )
    for source in tree.with_submodules.shared(Mentions).files:
        if source.language != BINARY and not tree.submodule_of(source.path):
            yield from (source.finding(m.start(), message) for m in LEGACY.finditer(source.text))
