"""Macro definitions."""

import re
from bisect import bisect_right
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import Directive, code_of, directives_of

_DEFINITION = regex(r"\s+(\w+)(?:\(([^)]*)\))?")


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: str  # with comments and the insides of literals blanked
    body_start: int
    directive: Directive


def macros_of(source: Source) -> list[Macro]:
    code, macros = source.derive(code_of), []
    for directive in source.derive(directives_of):
        if directive.keyword != "define":
            continue
        if match := _DEFINITION.match(code, directive.argument, directive.end):
            parameters = tuple(re.findall(r"\w+", (match[2] or "").replace("...", " __VA_ARGS__")))
            body = code[match.end() : directive.end]
            macros.append(Macro(match[1], parameters, body, match.end(), directive))
    return macros


def macro_at(source: Source, offset: int) -> Macro | None:
    """The macro whose body holds `offset`."""
    macros = source.derive(macros_of)
    index = bisect_right(macros, offset, key=lambda macro: macro.body_start) - 1
    return macros[index] if index >= 0 and offset < macros[index].directive.end else None


def _names_after_define(source: Source) -> set[str]:
    return set(re.findall(r"define(?=[\s\\]+(\w+))", source.text))


def definitions_in(source: Source, name: str) -> list[Macro]:
    """Lexes the file only if it may define the macro."""
    if name not in source.text or name not in source.derive(_names_after_define):
        return []
    return [macro for macro in source.derive(macros_of) if macro.name == name]
