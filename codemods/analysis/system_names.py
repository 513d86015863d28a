"""Finds the project's names that clash with the system headers that NVTX3 includes.

system_names.txt has one paragraph for each header: its name, its macros with a `#` in front, and
its other names. The last has the macros of NVTX3's own code, and the names inside that code.
`python -m tests.system_names` derives it from the headers.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from codemods.analysis.toolkit import LAST_WITH_V2, Toolkit, is_taken, tests_of
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.words import words_in
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.heads import CLASS, ENUM, LINKAGE, NAMESPACE
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    occurrences,
    skip_space,
    statement_before,
    statements_of,
)
from codemods.syntax.cpp.macros import Macro, definitions_in
from codemods.syntax.cpp.scopes import Scope

INNER = "nvtxImpl.h"
# nvcc includes these in every unit.
_IMPLICIT_IN_CUDA = ("limits.h", "stdlib.h", "string.h")
# The standard libraries of GCC and Clang both include these.
_BROUGHT_BY = dict.fromkeys(("iostream", "fstream", "sstream", "string"), ("stdio.h", "stdlib.h"))
# The raw text of a line is judged by this many characters before a name.
_MAX_LEAD = 80
_ANGLED = regex(r"\n#include <([\w./]+)>")
_ON_LINUX = Toolkit(LAST_WITH_V2, is_windows=False).judge
# A declared name follows a type, a comma or a brace, or starts a line of an enum.
_BEFORE_DECLARED = regex(
    r"(?:\w(?<!\breturn)(?<!\belse)(?<!\bcase)[\s*&]+|(?<!-)>\s*|[*&{},)]\s*|\*/\s*|^\s*)\Z"
)
# It is a parameter or an argument then, unless a `*` makes it a pointer to a function.
_IN_PARENTHESES = regex(r"""[^"'/]*\((?![\s*&]*\Z)[^(){};"'/]*""")
# A comment or a string starts earlier on the line. If the quote ended a string from the line above
# instead, a declaration could follow only after a `;`, a comma or a brace.
_IN_PROSE = regex(r"""[^"'/]*(?://[^"/]*|[(,<=]\s*"[^"/;,{}]*)""")
_MACRO_CALL = regex(r"\n([A-Z_]+)\((\w+)\s*[,)]")
_BASIC = r"(?:int|long|short|unsigned|char|void|\w+_t)[\s*]*"
_BASIC_ALIAS = rf"typedef[\w ]* {_BASIC}NAME;|using NAME =[\w ]* {_BASIC};"
_AFTER_DECLARED = regex(r"\s*(?:[;=,(){}\[#>]|:(?!:)|/[/*]|__attribute__)")


class Clash(NamedTuple):
    source: Source
    offset: int
    name: str
    header: str  # a system header that declares the name
    namespace: str = ""  # It clashes only if a using-directive opens this namespace.
    is_class: bool = False  # A function of the same name hides it, except before a `::`.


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
    return _Table(text, by_header, set(bare.encode().split()))


def clashes_in(graph: IncludeGraph, source: Source, among: int = -1) -> Iterator[Clash]:
    """The declarations, in a unit or its headers, that NVTX3's header would break.

    `among` is a mask of the files to look at.
    """
    present = _headers_present(graph, source)

    def clashes_of(node: Node) -> list[Clash]:
        if isinstance(node, str):
            return []
        return node.derive(_Declarations).beyond(graph, _names_of_all(present))

    files = graph.reach(source) & among
    for node in graph.passing(files, (clashes_in, present), clashes_of):
        yield from (clash for clash in clashes_of(node) if _is_exposed(graph, source, clash))


@cache
def header_with(name: str) -> str:
    """A header that NVTX3 includes and that has the name. Empty if there is none."""
    return next((header for header, names in _table().by_header.items() if name in names), "")


@cache
def _is_macro(name: str) -> bool:
    return any(occurrences(_table().text, f"#{name}"))


def _is_inner(name: str) -> bool:
    """Whether it is local to NVTX3's own code, so that only a macro can break it."""
    return header_with(name) == INNER and not _is_macro(name)


def _is_exposed(graph: IncludeGraph, source: Source, clash: Clash) -> bool:
    """A name in a namespace is ambiguous only where a using-directive lets code leave it bare."""
    if not clash.namespace:
        return True
    space, name = re.escape(clash.namespace), clash.name
    declaration = re.compile(rf"using (?:::)?{space}::{name};")
    if not clash.is_class and graph.reaches_text(source, declaration):
        return True
    directive = re.compile(rf"using\s+(?:namespace\s+(?:::)?{space}|(?:::)?{space}::{name})\s*;")
    if not graph.reaches_text(source, directive):
        return False
    bare = re.compile(rf"{name}\b(?<![\w.:>]{name})(?!\s*::)")
    inside = re.compile(rf"(?<!using )namespace\s+{clash.namespace.partition(':')[0]}\b")

    def leaves_it_bare(node: Node) -> object:
        if isinstance(node, str) or not bare.search(node.text):
            return False
        is_opened = directive.search(node.text) or not inside.search(node.text)
        return is_opened and bare.search(node.derive(code_of))

    return any(graph.passing(graph.reach(source), (bare, directive), leaves_it_bare))


def _headers_present(graph: IncludeGraph, source: Source) -> frozenset[str]:
    """The system's headers that the unit has today, and so already gets along with."""

    def is_known(node: Node) -> object:
        return isinstance(node, str) and _meant_by(node)

    included = graph.passing(graph.reach(source), _meant_by, is_known)
    found = [header for node in included for header in _meant_by(node)]
    return frozenset([*found, *_IMPLICIT_IN_CUDA * source.path.endswith(".cu")])


@cache
def _meant_by(header: str) -> tuple[str, ...]:
    """`cstdio` stands for `stdio.h`."""
    given = (header, f"{header[1:]}.h", *_BROUGHT_BY.get(header, ()))
    return tuple(each for each in given if each in _table().by_header)


@cache
def _names_of_all(headers: frozenset[str]) -> set[str]:
    return set().union(*(_table().by_header[header] for header in headers))


class _Declarations:
    """The system's names that one file declares."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._found: dict[str, Clash | None] = {}
        self._names = words_in(source.text, among=_table().names)

    @cached_property
    def _own_headers(self) -> frozenset[str]:
        return frozenset(
            each for name in _ANGLED.findall(self._source.text) for each in _meant_by(name)
        )

    def beyond(self, graph: IncludeGraph, known: set[str]) -> list[Clash]:
        """Those that are not among the known names, nor in a header that the file includes."""
        new = self._names - known
        names = sorted(new and new - _names_of_all(self._own_headers))
        for name in (each for each in names if each not in self._found):
            try:
                self._found[name] = self._find(graph, name)
            except Unreadable:
                self._found[name] = None
        return [clash for name in names if (clash := self._found[name])]

    def _find(self, graph: IncludeGraph, name: str) -> Clash | None:
        if "nvtxDetail/" in self._source.path:  # This is a copy of NVTX3's own code.
            return None
        return self._macro(name) or (None if _is_inner(name) else self._declaration(graph, name))

    def _clash(self, offset: int, name: str) -> Clash:
        return Clash(self._source, offset, name, header_with(name))

    def _macro(self, name: str) -> Clash | None:
        for macro in definitions_in(self._source, name):
            is_harmless = _is_inner(name) and self._source.text[macro.body_start - 1] == ")"
            if not is_harmless and not self._is_stand_in(name, macro.body_start):
                return self._clash(macro.directive.start, name)
        return None

    def _is_stand_in(self, name: str, offset: int) -> bool:
        """Whether it is declared only for the platforms that lack the system's own."""
        branches = self._source.derive(conditionals_of).around(offset)
        is_elsewhere = is_taken(branches, _ON_LINUX) is False
        return is_elsewhere or bool(re.search(rf"(?i){name}|HAVE_|APPLE", tests_of(branches)))

    def _declaration(self, graph: IncludeGraph, name: str) -> Clash | None:
        is_macro = _is_macro(name)
        for offset in self._candidates(name, is_macro):
            code = self._source.derive(statements_of)
            is_exposed = code.startswith(name, offset) and (
                is_macro or (not _is_in_parentheses(code, offset) and self._is_outer(graph, offset))
            )
            if is_exposed and (clash := self._declared_at(graph, offset, name)):
                return clash
        return self._through_macro(graph, name)

    def _declared_at(self, graph: IncludeGraph, offset: int, name: str) -> Clash | None:
        from codemods.syntax.cpp.names import PARAMETER, declaration_at, written_at

        code = self._source.derive(statements_of)
        written = written_at(code, offset, name)
        found = written and declaration_at(graph.outline(self._source), written)
        if not found or self._is_stand_in(name, offset):
            return None
        if _is_macro(name):
            return self._clash(offset, name)
        if found.kind == PARAMETER or self._is_overload(graph, code, offset, name):
            return None
        if (namespace := _namespace_of(found.scope)) is None:
            return None
        return self._clash(offset, name)._replace(namespace=namespace, is_class=found.kind == CLASS)

    def _is_outer(self, graph: IncludeGraph, offset: int) -> bool:
        """Whether a name that is declared here may belong to a namespace."""
        return graph.outline(self._source).at(offset).head.kind in (NAMESPACE, LINKAGE, ENUM)

    def _through_macro(self, graph: IncludeGraph, name: str) -> Clash | None:
        """A macro of the project's may declare its first argument, as `DECLARE(index)` would."""
        calls = self._macro_calls.get(name, ()) if f"({name}" in self._source.text else ()
        for offset, macro in calls:
            found = graph.macro(self._source, macro)
            if found and _declares_first_parameter(*found):
                return self._clash(offset, name)
        return None

    @cached_property
    def _macro_calls(self) -> dict[str, list[tuple[int, str]]]:
        """The macros that start a line, by their first argument and with its offset."""
        calls = defaultdict(list)
        for call in _MACRO_CALL.finditer(f"\n{self._source.text}"):
            calls[call[2]].append((call.start(2) - 1, call[1]))
        return calls

    def _candidates(self, name: str, is_macro: bool) -> Iterator[int]:
        """Judging by the raw text first spares lexing most files."""
        text = self._source.text
        for offset in occurrences(text, name):
            if not (after := _AFTER_DECLARED.match(text, offset + len(name))):
                continue
            start = max(offset - _MAX_LEAD, self._source.line_start(offset))
            before = text[start:offset]
            if before.lstrip().startswith(("* ", "//", "/*")) and "*/" not in before:
                continue
            if len(before) < _MAX_LEAD and _IN_PROSE.fullmatch(before):
                continue
            if not is_macro and _IN_PARENTHESES.fullmatch(before):
                continue
            is_call = after[0][-1] == "(" and before[:1].isspace() and not before.strip()
            if not is_call and _BEFORE_DECLARED.search(before[-12:]):
                yield offset

    def _is_overload(self, graph: IncludeGraph, code: str, offset: int, name: str) -> bool:
        """A C++ function whose parameters no C function has is merely another overload."""
        start = skip_space(code, offset + len(name))
        if code[start] != "(" or self._source.path.endswith(".c"):
            return False
        parameters = code[start + 1 : closing(code, start)]
        # None of the system's functions takes a reference, a template or a type like `Widget`.
        types = re.findall(r"\b([A-Z]\w*[a-z]\w*)[\s*]+\w", parameters)
        aliases = (re.compile(_BASIC_ALIAS.replace("NAME", each)) for each in types)
        is_foreign = re.search("[&<]|::", parameters) or not all(
            graph.reaches_text(self._source, alias) for alias in aliases
        )
        return "template" in statement_before(code, offset) or bool(is_foreign)


def _declares_first_parameter(source: Source, macro: Macro) -> bool:
    first = re.search(r"\(\s*(\w+)", source.text[macro.directive.start : macro.body_start])
    return bool(first and re.match(rf"[\w\s*\\]*\w[\s*]+{first[1]}\s*(?:[;=(\[]|\Z)", macro.body))


def _is_in_parentheses(code: str, offset: int) -> bool:
    """A list of parameters may be longer than the part of it that `declaration_at` looks at."""
    head = code[max(code.rfind(mark, 0, offset) for mark in ";{}") + 1 : offset]
    return head.count("(") > head.count(")") and not re.search(r"\(\s*\*\s*$", head)


def _namespace_of(scope: Scope) -> str | None:
    """The qualified name of the namespace, empty for the global one, or None for other scopes."""
    if all(each.head.kind in (NAMESPACE, LINKAGE) for each in scope.chain()):
        return "::".join(scope.path)
    return None
