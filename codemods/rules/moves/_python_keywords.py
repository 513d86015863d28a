"""Finds the keywords that reach a Python function by another way than its own call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import closing, flatten
from codemods.syntax.python_imports import Dotted, dotted
from codemods.syntax.python_outline import code_of, statement_at
from codemods.syntax.python_variables import variables_in

_CALL = regex(r"(?<![\w.])([A-Za-z_][\w.]*)\(")
_FIRST_ARGUMENT = regex(r"\s*([\w.]+)\s*,")
_DEFINITION = regex(r"(?:async\s+)?def\s+(\w+)")


class Keyword(NamedTuple):
    callee: Dotted
    offset: int
    is_sure: bool


class _Call(NamedTuple):
    callee: str
    start: int  # of its arguments
    arguments: str  # with all that is nested in them blanked


def indirect_keywords(source: Source, word: str) -> Iterator[Keyword]:
    """Through `partial`, a variable, a wrapper that takes `**`, or a dictionary."""
    if not ("**" in source.text or "partial" in source.text or source.derive(variables_in)):
        return
    code, calls = source.derive(code_of), source.derive(_calls_in)
    # A `**` may pass on the keywords of the function around it, or those of any dictionary.
    unpacking = [call for call in calls if re.search(r"(?:^|,)\s*\*\*", call.arguments)]
    others = {each.name: each.value for each in source.derive(variables_in)}
    others |= {_function_around(source, call.start): dotted(call.callee) for call in unpacking}
    keys = [m.start() + 1 for m in re.finditer(rf"""["']{word}["']\s*[:\]]""", source.text)]
    for call in calls:
        if not (found := re.search(rf"(?:^|,)\s*({word})\s*=(?!=)", call.arguments)):
            continue
        offset, first = call.start + found.start(1), _FIRST_ARGUMENT.match(code, call.start)
        if call.callee.endswith("partial") and first:
            yield Keyword(dotted(first[1]), offset, True)
        elif call.callee == "dict":
            keys.append(offset)
        elif callee := others.get(call.callee.rpartition(".")[2]):
            yield Keyword(callee, offset, False)
    for name in sorted({call.callee for call in unpacking}):
        yield from (Keyword(dotted(name), offset, False) for offset in keys)


def _calls_in(source: Source) -> list[_Call]:
    code = source.derive(code_of)
    return [
        _Call(each[1], each.end(), flatten(code[each.end() : closing(code, each.end() - 1)]))
        for each in _CALL.finditer(code)
        if not code.endswith("def ", 0, each.start())
    ]


def _function_around(source: Source, offset: int) -> str:
    code, statement = source.derive(code_of), statement_at(source, offset)
    while statement and not _DEFINITION.match(code, statement.start):
        statement = statement.parent
    found = statement and _DEFINITION.match(code, statement.start)
    return found[1] if found else ""
