"""The variables of a Python file that stand for a dotted name, as `plane = geo.plane` does."""

import re
from collections import defaultdict
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import Dotted, dotted
from codemods.syntax.python_outline import code_of
from codemods.syntax.python_references import Reference

_ASSIGNMENT = regex(
    r"""^[ \t]*(?:self\.)?(\w+)[ \t]*=[ \t]*"""
    r"""(?:([A-Za-z_][\w.]*)|[\w.]*import_module\(["']([\w.]+)["']\))[ \t]*(?:#.*)?$""",
    re.M,
)
_DOTTED = regex(r"(?<![\w.])(?:self\.)?(\w+(?:\.\w+)*)")


class Variable(NamedTuple):
    name: str
    start: int
    value: Dotted
    is_absolute: bool  # The value is a module's full name, and not an expression of the file.


def variables_in(source: Source) -> list[Variable]:
    code = source.derive(code_of)
    return [
        Variable(each[1], each.start(1), dotted(each[2] or each[3]), not each[2])
        for each in _ASSIGNMENT.finditer(source.text)
        if code[each.start(1)] != " "
    ]


def attributes_of(source: Source, variable: Variable) -> list[Reference]:
    """The dotted names that start with it, also as a member of `self`."""
    return [each for each in source.derive(_by_first_name)[variable.name] if each.parts[1:]]


def is_bound_once(source: Source, variable: Variable) -> bool:
    """Whether every other mention of its name only takes an attribute."""
    mentions, end = source.derive(_by_first_name)[variable.name], source.line_end(variable.start)
    return all(each.parts[1:] or variable.start <= each.starts[0] < end for each in mentions)


def _by_first_name(source: Source) -> dict[str, list[Reference]]:
    references = defaultdict(list)
    for found in _DOTTED.finditer(source.derive(code_of)):
        starts = (found.start(1) + part.start() for part in re.finditer(r"\w+", found[1]))
        parts = dotted(found[1])
        references[parts[0]].append(Reference(parts, tuple(starts)))
    return references
