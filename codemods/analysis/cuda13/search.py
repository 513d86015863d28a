"""Quick tests on raw text, for whether a file may rely on something that CUDA 13 removed."""

import re

from codemods.model.languages import PYTHON, TEXT, may_be_linking
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.words import words_in
from codemods.syntax.cpp.lexer import occurrences

from .table import REMOVALS, Kind

_PLAIN = [each.name for each in REMOVALS if not each.name.startswith(("cub:", "cub/", "thrust"))]
CCCL_NEEDLES = ["thrust", "cub/", "<cuda/", "cooperative_groups"]
# A macro may paste `cuda` or `CUFFT_` before the rest of a name.
NEEDLES = [
    *(re.sub("^cuda(?=[A-Z])|^CUFFT_", "", name) for name in _PLAIN),
    *("cub:", "namespace cub", "= cub;", "cub/", "thrust"),
]
# A search is as quick as a plain one if its needles start alike. The struct stands for rare fields.
LIKELY_NEEDLES = [
    *(e.name for e in REMOVALS if e.kind is not Kind.FIELD and e.name.lower().startswith("cu")),
    *("cudaDeviceProp", "cudaGetDeviceProp", "clockRate", "gencode", "cuda/std/", *CCCL_NEEDLES),
]
ARCHITECTURE_NEEDLES = ["sm_", "compute_", "cuda_arch", "cudaarchs", "gencode", "select_nvcc_arch"]
CCCL_HEADER = regex(r"(?:thrust|cub)/|cuda/(?:std/)?\w+$|cooperative_groups[./]")

_SCOPED = tuple({each.name for each in REMOVALS}.difference(_PLAIN))
_WORDS = {name.removesuffix(".h").encode() for name in _PLAIN}
_LIBRARIES = {b"cub", b"thrust"}
# Each starts with a literal, which `re` finds many times sooner than a choice of several.
_NAMES = [rf"""{start}(?<![a-z_]{start})[\d$%{{"'@]""" for start in ("sm_", "compute_")]
_KEYS = ["cuda_?arch(?!__)", "gencode", "select_nvcc_arch"]
_ONLY_OPTIONS = regex(r"\s*(?:(?:-|arch=)\S+(?:\s+|\Z))+")
_IN_PYTHON = regex(r"\b(?:cub|thrust)::|\bcu\w+\(.*\);|\.\w+\b.*;")


def may_hold_removal(source: Source) -> bool:
    """Python counts only where the name seems to stand in a line of C++."""
    words = words_in(source.text, among=_WORDS | _LIBRARIES)
    if source.language != PYTHON:
        return bool(words)
    places = (at for word in words for at in occurrences(source.text, word))
    return any(
        _IN_PYTHON.search(source.text, source.line_start(p), source.line_end(p)) for p in places
    )


def names_removal(source: Source) -> bool:
    """Whether a removed name is spelled out, and not only its library."""
    text = source.text
    words = words_in(text, among=_WORDS | _LIBRARIES)
    starts = (match.start() for word in words for match in re.finditer(word, text))
    return bool(words - {"cub", "thrust"}) or any(text.startswith(_SCOPED, at) for at in starts)


def may_hold_architecture(source: Source) -> bool:
    is_document = source.language == TEXT and not may_be_linking(source.path)
    if is_document and not _ONLY_OPTIONS.fullmatch(source.text):
        return False
    lowered = source.text.lower()
    return any(re.search(name, source.text) for name in _NAMES) or any(
        re.search(key, lowered) for key in _KEYS
    )
