"""Finds the links that serve code from elsewhere, which cannot be read and may use NVTX v2."""

import re

from codemods.build.model import Word
from codemods.build.targets import Targets
from codemods.model.regex import regex
from codemods.model.tree import Tree

_SWITCH = regex(r"(?:-D|definitions\s*\([^)]*)\w*NVTX")
_PART_OF_TOOLKIT = regex(r"cu(?:da|pti|blas|fft|dnn|sparse|solver|rand).*|nv.*|dl|m|rt")


def outside_library(tree: Tree, word: Word) -> str | None:
    """The library whose own needs the word lists, as in `AMGX_LIB = -lamgx -lnvToolsExt`."""
    name = word.variable.partition("_")[0].lower()
    if not name or _PART_OF_TOOLKIT.fullmatch(name):
        return None
    is_module = word.source.path.rpartition("/")[2].lower() == f"find{name}.cmake"
    linked = re.compile(rf"-l{re.escape(name)}(?:_?static)?|.*/lib{re.escape(name)}\.a")
    is_linked = any(linked.fullmatch(each.text.lower()) for each in word.statement.words)
    is_outside = (is_module or is_linked) and not tree.shared(Targets).makes_library(name)
    return f"the library {name}" if is_outside else None


def unread_submodule(tree: Tree, word: Word) -> str | None:
    """A submodule that is not checked out, if the word's file names it and turns NVTX on."""
    absent = tree.shared(_absent_submodules)
    text = word.source.text.lower() if absent and _SWITCH.search(word.source.text) else ""
    return next((each for each in absent if each.rpartition("/")[2].lower() in text), None)


def _absent_submodules(tree: Tree) -> list[str]:
    return [
        folder
        for folder in tree.submodules
        if not any(path.startswith(f"{folder}/") for path in tree.paths)
    ]
