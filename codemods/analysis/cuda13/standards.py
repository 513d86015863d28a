"""Finds the C++ standards before 17 under which Thrust, CUB or libcu++ are compiled."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.build.conditions import may_apply_to
from codemods.build.flow import Flow
from codemods.build.model import Item, Role, Word
from codemods.build.readers import word_at
from codemods.model import languages
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree

from .architectures import MODELLED, build_text_of, is_own_build
from .build_guards import is_chosen_inline, is_exposed
from .cccl import Cccl
from .python_builds import is_exposed_in_python
from .survivors import Survivors
from .variants import Variant

_YEAR = r"(?:98|03|11|14|0x|1y)(?![\w.])"
_CANDIDATE = regex(rf"{_YEAR}(?:(?<=\+\+..)|(?<![\w.$/-]..))")
_FLAG = regex(rf"(?:std[= :]+(?:c|gnu)\+\+|STANDARD=){_YEAR}")


_ENDS_FLAG = regex(rf"(?:std[= :]+(?:c|gnu)\+\+|CUDA_STANDARD\W+){_YEAR}\Z")


class OldStandard(NamedTuple):
    variant: Variant
    units: list[str]


def old_standards(tree: Tree) -> Iterator[OldStandard]:
    cccl, flow = tree.shared(Cccl), tree.shared(Flow)
    for source in filter(is_own_build, flow.files.all) if cccl.units else ():
        try:
            for match in _CANDIDATE.finditer(build_text_of(source)):
                if units := _units(tree, source, match):
                    yield OldStandard(Variant(source, *match.span(), "17"), units)
        except Unreadable:
            continue


def _units(tree: Tree, source: Source, year: re.Match[str]) -> list[str]:
    cccl, flow, start = tree.shared(Cccl), tree.shared(Flow), year.start()
    line = year.string[source.line_start(start) : year.end()]
    is_named = re.search(r"(?i)\+\+|std|standard|dialect|cxx|cpp", line)
    if not is_named and (variable := re.match(r"\s*(?:set\s*\(\s*)?(\w+)", line)):
        is_named = re.search(rf"\+\+\$[({{]?{variable[1]}\b", year.string)
    if not is_named or is_chosen_inline(source, start) or source.path.endswith(".m4"):
        return []
    if source.language not in MODELLED or re.search(r"_std=\S*\Z", line):
        is_python = source.language == languages.PYTHON and is_exposed_in_python(source, start)
        is_for_gpu = is_python or re.search(r"nvcc|CUDA|(?:cuda|cpp)_std", line)
        return (
            cccl.below(flow.files.folders(source)) if is_for_gpu and _ENDS_FLAG.search(line) else []
        )
    word = word_at(source, *year.span())
    if not word or word.role in (Role.TESTED, Role.MATCHED) or word.command == "for":
        return []
    items = [
        item
        for item in flow.uses(word)
        if item.role is Role.DIALECT and item.word.role is not Role.STORED
        if _FLAG.search(item.text) and is_exposed(item.conditions)
    ]
    units = {p for item in items for p in cccl.compiled_with(item) if _applies(flow, cccl, item, p)}
    return sorted(units) if units and not tree.shared(Survivors).is_reset_for_13(word) else []


def _applies(flow: Flow, cccl: Cccl, item: Item, path: str) -> bool:
    word, is_cuda = item.word, path.endswith(".cu")
    if word.source.language in (languages.MAKE, languages.SHELL):
        if cccl.runs_nvcc(word.statement):
            return True
        return path in cccl.host_units or (is_cuda and bool(word.variable))
    if not is_cuda and path not in cccl.host_units:
        return False
    if word.source.language == languages.CMAKE and "NVCC" in word.variable:
        return is_cuda
    if may_apply_to(item.conditions, "CUDA" if is_cuda else "CXX"):
        return True
    return is_cuda and may_apply_to(item.conditions, "CXX") and _is_passed_to_nvcc(flow, word)


def _is_passed_to_nvcc(flow: Flow, word: Word) -> bool:
    """CUDA has C++'s standard unless it has its own, and FindCUDA passes on the host's flags."""
    if word.source.language != languages.CMAKE:
        return False
    files = flow.files.related(word.source)
    if word.text.startswith("STANDARD="):
        return not any(source.derive(_sets_cuda_standard) for source in files)
    return any(source.derive(_uses_findcuda) for source in files)


def _sets_cuda_standard(source: Source) -> bool:
    return bool(re.search(r"CUDA_STANDARD\b", build_text_of(source)))


def _uses_findcuda(source: Source) -> bool:
    return bool(re.search("(?i)cuda_add_|cuda_compile", source.text))
