"""The variables of a Python file that stand for a dotted name, as `plane = geo.plane` does."""

import re
from collections.abc import Iterator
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


def attributes_of(source: Source, variable: Variable) -> Iterator[Reference]:
    """The dotted names that start with it, also as a member of `self`."""
    pattern = rf"(?:(?<![\w.])|(?<=\bself\.)){variable.name}(?:\.\w+)+"
    for found in re.finditer(pattern, source.derive(code_of)):
        starts = (found.start() + part.start() for part in re.finditer(r"\w+", found[0]))
        yield Reference(dotted(found[0]), tuple(starts))


def is_bound_once(source: Source, variable: Variable) -> bool:
    """Whether every other mention of its name only takes an attribute."""
    bare = re.finditer(rf"\b{variable.name}\b(?!\.\w)", source.derive(code_of))
    end = source.line_end(variable.start)
    return all(variable.start <= each.start() < end for each in bare)
