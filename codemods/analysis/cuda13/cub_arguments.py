"""Finds the arguments that CUB ignored in CUDA 12, and that it no longer takes in CUDA 13."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import closing, code_of, flatten, split_arguments

from .table import ARCHITECTURE_PARAMETERS
from .uses import Span, Uses

_DEVICE_CALL = regex(r"\b(?:(\w+)::)?(Device[A-Z]\w+::\w+)\s*(?:<[^;()]*>\s*)?\(")
_CLASS = regex(rf"\b(?:(\w+)::)?({'|'.join(ARCHITECTURE_PARAMETERS)})\s*<")
_OPENED = regex(r"using\s+namespace\s+(?:::)?cub\s*;")
_DEBUG_FLAG = regex(r"(?i)true|false|(?!.*stream)[\w.>:-]*debug\w*")
# With fewer arguments than this, the last may be the reduction's initial value.
_FEWEST = {
    "DeviceReduce::Reduce": 9,
    "DeviceSegmentedReduce::Reduce": 11,
    "DeviceReduce::TransformReduce": 10,
}
_FEWEST_ELSEWHERE = 6
_MAX_TEMPLATE_LENGTH = 1000


class Argument(NamedTuple):
    source: Source
    owner: str  # the function or class that it is given to
    spans: list[Span]  # of all the arguments
    position: int
    is_architecture: bool  # Otherwise it is `debug_synchronous`.


def needless_in(uses: Uses, source: Source) -> list[Argument]:
    if not any(each in source.text for each in ("Device", "Block", "Warp")):
        return []
    found = [*_debug_flags(uses, source), *_architectures(uses, source)]
    found = [each for each in found if uses.guards.is_exposed(source, each.spans[each.position][0])]
    is_copied = found and (uses.vendored.holds(source.path) or uses.vendored.serves(source, "cub"))
    return [] if is_copied else found


def _is_cubs(uses: Uses, source: Source, qualifier: str | None) -> bool:
    return qualifier == "cub" or (not qualifier and uses.graph.reaches_text(source, _OPENED))


def _debug_flags(uses: Uses, source: Source) -> Iterator[Argument]:
    code = source.derive(code_of)
    for call in _DEVICE_CALL.finditer(code):
        spans = split_arguments(code, call.end(), closing(code, call.end() - 1))
        has_room = len(spans) >= _FEWEST.get(call[2], _FEWEST_ELSEWHERE)
        if has_room and _DEBUG_FLAG.fullmatch(code, *spans[-1]) and _is_cubs(uses, source, call[1]):
            yield Argument(source, call[2], spans, len(spans) - 1, False)


def _architectures(uses: Uses, source: Source) -> Iterator[Argument]:
    code = source.derive(code_of)
    for name in _CLASS.finditer(code):
        start, index = name.end(), ARCHITECTURE_PARAMETERS[name[2]]
        end = start - 1 + flatten(code[start - 1 : start + _MAX_TEMPLATE_LENGTH]).find(">")
        spans = split_arguments(code, start, end) if end > start else []
        # WarpExchange's algorithm has moved up into the architecture's place.
        is_given = spans[index:] and not re.search("(?i)exchange|algo", code[slice(*spans[index])])
        if is_given and _is_cubs(uses, source, name[1]):
            yield Argument(source, name[2], spans, index, True)
