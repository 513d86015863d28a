"""The names that NVTX3's inline code brings into a unit.

system_names.txt has one paragraph for each header: its name, its macros with a `#` in front, and
its other names. The last paragraph has the words inside NVTX3's functions, which only a macro can
break. `python -m tests.system_names` derives the file from the headers.
"""

import os
from functools import cache
from typing import NamedTuple

from codemods.syntax.cpp.lexer import occurrences

INNER = "nvtxImpl.h"
LOCAL = "nvtxInit.h"
# The standard libraries of GCC and Clang both include these.
_BROUGHT_BY = dict.fromkeys(("iostream", "fstream", "sstream", "string"), ("stdio.h", "stdlib.h"))


class _Table(NamedTuple):
    text: str
    by_header: dict[str, set[str]]
    names: set[bytes]


@cache
def _table() -> _Table:
    with open(
        os.path.join(os.path.dirname(__file__), "system_names.txt"), encoding="utf-8"
    ) as file:
        text = file.read()
    bare = text.replace("#", "")
    by_header = {header: set(names) for header, *names in map(str.split, bare.split("\n\n"))}
    return _Table(text, by_header, {b"poison", *bare.encode().split()})


def all_names() -> set[bytes]:
    """With them is `poison`, so that one pass over a file finds that pragma too."""
    return _table().names


@cache
def header_with(name: str) -> str:
    """A header that NVTX3 includes and that has the name. Empty if there is none."""
    return next((header for header, names in _table().by_header.items() if name in names), "")


@cache
def is_macro(name: str) -> bool:
    return any(occurrences(_table().text, f"#{name}"))


def is_in_functions(name: str) -> bool:
    """Whether a macro of this name would change NVTX3's functions, whatever the unit includes."""
    return name in _table().by_header[LOCAL]


@cache
def meant_by(header: str) -> tuple[str, ...]:
    """`cstdio` stands for `stdio.h`."""
    given = (header, f"{header[1:]}.h", *_BROUGHT_BY.get(header, ()))
    return tuple(each for each in given if each in _table().by_header)


@cache
def names_of(headers: frozenset[str]) -> set[str]:
    return set().union(*(_table().by_header[header] for header in headers))
