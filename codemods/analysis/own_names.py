"""Finds where one file declares a name that NVTX3's inline code would bring in too."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.analysis.system_names import (
    LOCAL,
    all_names,
    header_with,
    is_in_functions,
    is_macro,
    meant_by,
    names_of,
)
from codemods.analysis.toolkit import LAST_WITH_V2, Toolkit, is_taken, tests_of
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.words import words_in
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS, ENUM, LINKAGE, NAMESPACE
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    occurrences,
    skip_space,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import Macro, definitions_in, macro_at
from codemods.syntax.cpp.scopes import Scope
lazy from codemods.syntax.cpp.names import PARAMETER, declaration_at, written_at

# The raw text of a line is judged by this many characters before a name.
_MAX_LEAD = 80
_ANGLED = regex(r"\n#include <([\w./]+)>")
_ON_LINUX = Toolkit(LAST_WITH_V2, is_windows=False).judge
# A declared name follows a type, a comma or a brace, or starts a line of an enum.
_BEFORE_DECLARED = regex(
    r"(?:\w(?<!\breturn)(?<!\belse)(?<!\bcase)[\s*&]+|(?<!-)>\s*|[*&{},)\[]\s*|\*/\s*|^\s*)\Z"
)
# It is a parameter or an argument then, unless a `*` makes it a pointer to a function.
_IN_PARENTHESES = regex(r"""[^"'/]*\((?![\s*&]*\Z)[^(){};"'/]*""")
# A comment or a string starts earlier on the line. If the quote ended a string from the line above
# instead, a declaration could follow only after a `;`, a comma or a brace.
_IN_PROSE = regex(r"""[^"'/]*(?://[^"/]*|[(,<=]\s*"[^"/;,{}]*)""")
# The name is a whole argument of what may be a macro that stands in place of a declaration.
_IN_MACRO_CALL = regex(
    r"(?:^\s*(?:/\*.*\*/\s*)?|[{)]\s*|\),\s*|define \w+ )([A-Z_][A-Z_\d]*|^\w+|\w+(?=\(\Z))"
    r" ?\((?:[^()]*,)?\s*\Z"
)
_LABEL = regex(r"\s*:(?!:)")
_OLD_STYLE_HEAD = regex(r"\s*\([\w\s,*]*\)\s*[\w{]")
_POISON = regex(r"pragma\s+(?:GCC|clang)\s+poison\b(.*)")
_BASIC = r"(?:int|long|short|unsigned|char|void|\w+_t)[\s*]*"
_BASIC_ALIAS = rf"typedef[\w ]* {_BASIC}NAME;|using NAME =[\w ]* {_BASIC};"
_AFTER_DECLARED = regex(r"\s*(?:[;=,(){}\[\]#>\\]|:(?!:)|/[/*]|__attribute__|\Z)")


class Clash(NamedTuple):
    source: Source
    offset: int
    name: str
    header: str  # a system header that declares the name
    namespace: str = ""  # It clashes only if a using-directive opens this namespace.
    is_class: bool = False  # A function of the same name hides it, except before a `::`.
    macros: tuple[str, ...] = ()  # It clashes only if a call of one of these declares it.


class Declarations:
    """The system's names that one file declares."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._found: dict[str, Clash | None] = {}
        self._names = words_in(source.text, among=all_names())

    @cached_property
    def _own_headers(self) -> frozenset[str]:
        return frozenset(
            each for name in _ANGLED.findall(self._source.text) for each in meant_by(name)
        )

    @cached_property
    def _in_functions(self) -> list[Clash]:
        """The macros and pragmas that would change NVTX3's own functions."""
        names = sorted(filter(is_in_functions, self._names))
        try:
            return [clash for name in names if (clash := self._macro(name))]
        except Unreadable:
            return []

    def beyond(self, graph: IncludeGraph, known: set[str]) -> list[Clash]:
        """Those that are not among the known names, nor in a header that the file includes."""
        if "nvtxDetail/" in self._source.path:  # This is a copy of NVTX3's own code.
            return []
        new = self._names - known
        names = [name for name in sorted(new) if header_with(name) not in (LOCAL, "")]
        names = names and [name for name in names if name not in names_of(self._own_headers)]
        for name in (each for each in names if each not in self._found):
            try:
                self._found[name] = self._macro(name) or self.declaration(graph, name)
            except Unreadable:
                self._found[name] = None
        found = [clash for name in names if (clash := self._found[name])]
        return found + [clash for clash in self._in_functions if clash not in found]

    def _clash(self, offset: int, name: str) -> Clash:
        return Clash(self._source, offset, name, header_with(name))

    def _macro(self, name: str) -> Clash | None:
        for macro in definitions_in(self._source, name):
            is_never_called = header_with(name) == LOCAL
            is_harmless = is_never_called and self._source.text[macro.body_start - 1] == ")"
            if not is_harmless and not self._is_stand_in(name, macro.body_start):
                return self._clash(macro.directive.start, name)
        return self._clash(self._poisoned[name], name) if name in self._poisoned else None

    @cached_property
    def _poisoned(self) -> dict[str, int]:
        """The names that a pragma forbids from there on, each with the pragma's offset."""
        code = self._source.derive(code_of) if "poison" in self._names else ""
        pragmas = _POISON.finditer(code) if code else ()
        return {name: pragma.start() for pragma in pragmas for name in pragma[1].split()}

    def _is_stand_in(self, name: str, offset: int) -> bool:
        """Whether it is declared only for the platforms that lack the system's own."""
        branches = self._source.derive(conditionals_of).around(offset)
        is_elsewhere = is_taken(branches, _ON_LINUX) is False
        return is_elsewhere or bool(re.search(rf"(?i){name}|HAVE_|APPLE", tests_of(branches)))

    def declaration(self, graph: IncludeGraph, name: str) -> Clash | None:
        macros: dict[str, int] = {}
        for offset, callee in self._candidates(name):
            code = self._source.derive(statements_of)
            if not code.startswith(name, offset):
                macro = macro_at(self._source, offset)
                if macro and _may_declare(self._source, macro, offset, callee):
                    macros.setdefault(macro.name, offset)
            elif is_macro(name) or self._is_outer(graph, code, offset, callee):
                if clash := self._declared_at(graph, offset, name):
                    return clash
                if callee or not self._source.derive(_has_statements):
                    macros.setdefault(callee, offset)
        if not macros:
            return None
        return self._clash(min(macros.values()), name)._replace(macros=tuple(macros))

    def _declared_at(self, graph: IncludeGraph, offset: int, name: str) -> Clash | None:
        code = self._source.derive(statements_of)
        written = written_at(code, offset, name)
        found = written and declaration_at(graph.outline(self._source), written)
        if not (found or _needs_no_type(code, offset, name)) or self._is_stand_in(name, offset):
            return None
        if is_macro(name) or not found:
            return self._clash(offset, name)
        if found.kind == PARAMETER or self._is_overload(graph, code, offset, name):
            return None
        if (namespace := _namespace_of(found.scope)) is None:
            return None
        return self._clash(offset, name)._replace(namespace=namespace, is_class=found.kind == CLASS)

    def _is_outer(self, graph: IncludeGraph, code: str, offset: int, callee: str) -> bool:
        """Whether a name that is declared here may belong to a namespace."""
        if not callee and _is_in_parentheses(code, offset):
            return False
        return graph.outline(self._source).at(offset).head.kind in (NAMESPACE, LINKAGE, ENUM)

    def _candidates(self, name: str) -> Iterator[tuple[int, str]]:
        """Each place that may declare the name, with the macro that it is an argument of, if any.

        Judging by the raw text first spares lexing most files.
        """
        text, breaks_anywhere = self._source.text, is_macro(name)
        for offset in occurrences(text, name):
            if not (after := _AFTER_DECLARED.match(text, offset + len(name))):
                continue
            start = max(offset - _MAX_LEAD, self._source.line_start(offset))
            before = text[start:offset]
            if before.lstrip().startswith(("* ", "//", "/*")) and "*/" not in before:
                continue
            if len(before) < _MAX_LEAD and _IN_PROSE.fullmatch(before):
                continue
            if after[0].endswith((",", ")")) and (call := _IN_MACRO_CALL.search(before)):
                line = text[start : self._source.line_end(offset)]
                if _may_be_macro(call[1], line) or (breaks_anywhere and call[1].isupper()):
                    yield offset, call[1]
                    continue
            if not breaks_anywhere and _IN_PARENTHESES.fullmatch(before):
                continue
            if _may_precede(before, after[0]):
                yield offset, ""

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


def _may_be_macro(callee: str, line: str) -> bool:
    """An indented statement is in a function or a class, where a new name does no harm."""
    if line.rstrip().endswith("\\") or line.lstrip().startswith("#"):
        return True
    return not line[0].isspace() or (callee.isupper() and not line.rstrip().endswith(";"))


def _may_declare(source: Source, macro: Macro, offset: int, callee: str) -> bool:
    """Whether a call of the macro may declare the name at `offset` in its body."""
    before = macro.body[: offset - macro.body_start]
    if source.derive(code_of)[offset] == " " or before.rstrip().endswith(("#", ".", "->")):
        return False
    if callee:
        return callee in macro.parameters or callee.isupper()
    is_local = before.count("{") > before.count("}") and re.search(r"(?:\)|\bdo|^)\s*\{", before)
    return not is_local and not _is_in_parentheses(before, len(before))


def _has_statements(source: Source) -> bool:
    """False for a bare list, which another file includes into a declaration."""
    return any(mark in source.derive(statements_of) for mark in ";{")


def _needs_no_type(code: str, offset: int, name: str) -> bool:
    """Whether it is a label, which only a macro breaks, or a function in the style of K&R."""
    following = _LABEL if is_macro(name) else _OLD_STYLE_HEAD
    is_first = token_before(code, offset)[0] in ("", ";", "{", "}", "static")
    return is_first and bool(following.match(code, offset + len(name)))


def _may_precede(before: str, after: str) -> bool:
    """Whether a name that is declared may stand between these pieces of its line."""
    if after.endswith("]") or before.rstrip().endswith("["):
        return "auto" in before
    is_call = after.endswith("(") and before[:1].isspace() and not before.strip()
    return not is_call and bool(_BEFORE_DECLARED.search(before[-12:]))


def _is_in_parentheses(code: str, offset: int) -> bool:
    """A list of parameters may be longer than the part of it that `declaration_at` looks at."""
    head = code[max(code.rfind(mark, 0, offset) for mark in ";{}") + 1 : offset]
    return head.count("(") > head.count(")") and not re.search(r"\(\s*\*\s*$", head)


def _namespace_of(scope: Scope) -> str | None:
    """The qualified name of the namespace, empty for the global one, or None for other scopes."""
    if all(each.head.kind in (NAMESPACE, LINKAGE) for each in scope.chain()):
        return "::".join(scope.path)
    return None
