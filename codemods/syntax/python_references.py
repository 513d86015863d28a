"""The dotted names that a Python file uses, and what binds them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from codemods.model.source import Source
from codemods.syntax.python_excerpt import Excerpt
from codemods.syntax.python_imports import Dotted, imports_of
from codemods.syntax.python_outline import is_prose
lazy from codemods.syntax.python_scopes import find_usage


class Reference(NamedTuple):
    """A name and the attributes that follow it, as in `a.b.c`."""

    parts: Dotted
    starts: tuple[int, ...]
    imports: tuple[int, ...] = ()  # where each import statement that may bind the name starts
    is_rebound: bool = False  # Something other than an import may bind it too.
    keywords: tuple[tuple[str, int], ...] = ()  # those that it is called with, and their offsets

    @property
    def end(self) -> int:
        return self.starts[-1] + len(self.parts[-1])


class Access(NamedTuple):
    """An attribute that is read, set or defined in a class, and the class that has it."""

    name: str
    start: int
    # The imported classes that the object is an instance of, or None if that is not evident.
    classes: tuple[Reference, ...] | None
    is_definition: bool = False
    root: Reference | None = None  # the name that the object's expression starts with


class Usage(NamedTuple):
    references: list[Reference]
    accesses: list[Access]


def usage_of(source: Source, patterns: Iterable[str], attributes: Iterable[str] = ()) -> Usage:
    """What the imports and the statements that match a pattern use. This loads LibCST."""
    pattern = re.compile("|".join(patterns) or "(?!)")
    found = (
        match.start() + len(match[0]) - len(match[0].lstrip())
        for match in pattern.finditer(source.text)
    )
    offsets = [offset for offset in found if not is_prose(source, offset)]
    imports = [statement.start for statement in source.derive(imports_of)]
    return find_usage(source, Excerpt(source, [*offsets, *imports]), frozenset(attributes))
