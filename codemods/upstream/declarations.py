"""What one version of a C++ header declares: names, members and macros."""

import re
from collections.abc import Iterator

from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.heads import CLASS, ENUM
from codemods.syntax.cpp.macros import macros_of
from codemods.syntax.cpp.names import Statement, member_names, namespace_names
from codemods.syntax.cpp.scopes import MacroFinder, Outline

from .tracing import Declared, Name

_LONGEST_TEXT = 4000
_TARGET = r"((?:::)?\w+(?:::\w+)*)"
_ALIAS = regex(rf"using\s+(?:\w+\s*=\s*)?{_TARGET}\s*;|typedef\s+{_TARGET}\s+\w+\s*;")
_TEMPLATE_ALIAS = regex(rf"template\s*<([^<>=]*)>\s*using\s+\w+\s*=\s*{_TARGET}<([^<>]*)>\s*;")
_GUARD = regex(r"_H(?:PP)?(?:_INCLUDED)?_*$")


class Declarations:
    def __init__(self, find_macro: MacroFinder) -> None:
        self._find_macro = find_macro

    def outline(self, source: Source) -> Outline | None:
        try:
            outline = Outline(source, self._find_macro)
            outline.require_balance()
        except Unreadable:
            return None
        return outline

    def names(self, source: Source) -> dict[Name, Declared]:
        """The names at namespace level."""
        outline = source.derive(self.outline)
        return {
            name: _declared(outline.code, name, statement)
            for name, statement in (namespace_names(outline) if outline else ())
            if outline and re.fullmatch(r"[A-Za-z_][\w:]*", "::".join(name), re.A)
        }

    def with_members(self, source: Source) -> dict[Name, Declared]:
        """The same, and the members of their classes and enums that users can reach."""
        outline, names = source.derive(self.outline), source.derive(self.names)
        found = dict(names)
        for name, statement in member_names(outline) if outline else ():
            is_member = name[:-1] in found and name not in names and name[-1] != name[-2]
            if outline and is_member and name[-1].isidentifier():
                text = outline.code[statement.start : statement.end][:_LONGEST_TEXT]
                found[name] = Declared("member", text, owner=len(name) - 1)
        return found


def _declared(code: str, name: Name, statement: Statement) -> Declared:
    text = code[statement.start : statement.end][:_LONGEST_TEXT]
    plain = re.sub(r"\[\[.*?\]\]", "", text) if "[[" in text else text
    if alias := _ALIAS.fullmatch(plain):
        return Declared("type", text, alias[1] or alias[2])
    if template := _TEMPLATE_ALIAS.fullmatch(plain):
        parameters = re.findall(r"(\w+)\s*(?:,|$)", template[1])
        if parameters == re.findall(r"\w+", template[3]) and not re.search("[*&]", template[3]):
            return Declared("type", text, template[2])
    head = statement.body.head if statement.body else None
    is_type = head.kind in (CLASS, ENUM) and head.name[-1:] == name[-1:] if head else False
    is_type = (
        is_type
        or re.search(r"\b(?:using|typedef)\b", code[statement.start : statement.head_end])
        is not None
    )
    return Declared("type" if is_type else "value", text)


def macros(source: Source) -> dict[Name, Declared]:
    """A macro's kind is its number of parameters, so only one of the same shape can replace it."""
    return dict(_macros(source))


def _macros(source: Source) -> Iterator[tuple[Name, Declared]]:
    for macro in source.derive(macros_of):
        if _GUARD.search(macro.name):
            continue
        is_called = source.text[macro.body_start - 1] == ")"
        shape = str(len(macro.parameters)) if is_called else "plain"
        shape = "variadic" if "__VA_ARGS__" in macro.parameters else shape
        body = "".join(macro.body.split())
        call = re.escape(f"({','.join(macro.parameters)})") if is_called else ""
        alias = re.fullmatch(rf"([A-Z_][A-Z0-9_]*){call}", body)
        yield (
            (macro.name,),
            Declared(shape, f"{macro.name} {macro.body}", alias[1] if alias else ""),
        )
