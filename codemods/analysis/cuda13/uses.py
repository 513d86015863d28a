"""Finds the uses of what CUDA 13 removed that nothing in the project accounts for."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from codemods.model.change import Finding
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP, PYTHON, is_header
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, unreadable_finding
from codemods.model.words import words_in
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.includes import includes_of
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    occurrences,
    skip_space,
    split_arguments,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.literals import code_in

from .guards import Guards
from .search import NEEDLES, may_hold_removal
from .table import BY_NAME, REMOVALS, Kind, Removal
from .vendored import Vendored

Span = tuple[int, int]
_SCOPED = {each.last: each for each in REMOVALS if "::" in each.name}
_NAMES = {each.last.encode() for each in REMOVALS if each.kind is not Kind.HEADER}
# Without a qualifier, these are far more likely to be CUDA's or the standard library's.
_ALSO_ELSEWHERE = ("min", "max", "event", "future")
_CUDAS_SCOPES = ("", "cg", "cooperative_groups", "cufftResult", "cufftResult_t")
_STARTS_EXPRESSION = ("return", "else", "do", "case", "co_return", "throw", "sizeof", "and", "or")
# A program that loads the driver itself has a global of each function's name.
_POINTER = regex(r"(?!return\b)(?:\w+[ \t*]+)+\w+[;=]")
_USING = regex(r"using\s+namespace\s+(?:::)?(cub|thrust)\s*;")


class Own(Enum):
    """What the project itself makes of a removed name, as one file sees it."""

    NOTHING = auto()
    SOMETIMES = auto()  # It defines the name for other builds, such as HIP's or one without a GPU.
    ON_13 = auto()


class Use(NamedTuple):
    removal: Removal
    source: Source
    start: int  # the span of the name, with its `cub::` or `thrust::`
    end: int
    is_mapped: bool = False  # Other builds get the project's own definition of the name.

    @property
    def arguments(self) -> list[Span] | None:
        """None unless it is called."""
        code = self.source.derive(code_of)
        opening = skip_space(code, self.end)
        is_call = code.startswith("(", opening)
        return split_arguments(code, opening + 1, closing(code, opening)) if is_call else None


class Uses:
    def __init__(self, tree: Tree) -> None:
        self._own_tree = tree
        self.tree = tree.with_submodules
        self.graph = self.tree.shared(IncludeGraph)
        self.guards = self.tree.shared(Guards)
        self.vendored = self.tree.shared(Vendored)
        self.unreadable: list[Finding] = []
        self._own = cache(self._own_definition)
        self._has_body = cache(self._is_defined_anywhere)
        self._is_reached: dict[Source, bool] = {}

    @cached_property
    def all(self) -> list[Use]:
        """Those in submodules too."""
        files = dict.fromkeys(self.tree.find(NEEDLES, [CPP, PYTHON]))
        opening = [s.path for s in files if is_header(s.path) and _USING.search(s.text)]
        users = sorted(self.graph.users(p for p in opening if not self.vendored.holds(p)))
        chosen = [*filter(may_hold_removal, files), *filter(None, map(self.tree.read, users))]
        found = (use for file in dict.fromkeys(chosen) for use in self.in_file(file))
        return [use for use in found if self._is_included_on_13(use.source)]

    def of_kind(self, *kinds: Kind) -> list[Use]:
        """Those in the project's own files."""
        found = (use for use in self.all if use.removal.kind in kinds)
        return [use for use in found if not self._own_tree.submodule_of(use.source.path)]

    def in_file(self, file: Source) -> list[Use]:
        if self.vendored.holds(file.path):
            return []
        try:
            found = [use for source in code_in(file) for use in self._in_code(source)]
            for source in {use.source for use in found}:
                self.graph.outline(source)
        except Unreadable as reason:
            self.unreadable.append(unreadable_finding(file, reason))
            return []
        return found

    def _is_included_on_13(self, source: Source) -> bool:
        """False for a header whose every include is guarded."""
        if source not in self._is_reached:
            self._is_reached[source] = True
            sites = self.graph.include_sites(source) if is_header(source.path) else []
            self._is_reached[source] = not sites or any(
                self.may_be_compiled(includer, include.start) for includer, include in sites
            )
        return self._is_reached[source]

    def may_be_compiled(self, source: Source, offset: int) -> bool:
        try:
            return self.guards.is_exposed(source, offset) or self.guards.is_for_13(source, offset)
        except Unreadable:
            return True

    def _in_code(self, source: Source) -> Iterator[Use]:
        headers = (
            Use(BY_NAME[include.path], source, include.start, include.end)
            for include in includes_of(source)
            if include.path in BY_NAME and isinstance(self.graph.target(source, include), str)
        )
        code = source.derive(code_of)
        places = ((at, w) for w in words_in(code, among=_NAMES) for at in occurrences(code, w))
        names = (self._named(source, *place) for place in sorted(places))
        for use in filter(None, (*headers, *names)):
            is_copied = self.vendored.serves(source, use.removal.library.name)
            if not is_copied and self.guards.is_exposed(source, use.start):
                yield use

    def _named(self, source: Source, start: int, name: str) -> Use | None:
        code, removal = source.derive(code_of), BY_NAME.get(name) or _SCOPED[name]
        use = Use(removal, source, start, start + len(name))
        if removal.kind is Kind.FIELD:
            return use
        before, at = token_before(code, use.start)
        line = code[source.line_start(use.start) : use.start]
        if before in (".", "->") or re.match(r"\s*#(?!\s*define\s+\w+\W)", line):
            return None
        if "::" in removal.name:
            return self._scoped(use, before, at)
        qualifier = re.search(r"(\w*)\Z", code[max(0, at - 80) : at]) if before == "::" else None
        if qualifier and qualifier[1] not in (*_CUDAS_SCOPES, *_STARTS_EXPRESSION):
            return None
        if is_declared_at(source, use.start, use.end):
            return use if self._is_cudas_prototype(source, use.start, removal.name) else None
        own = self._own(source, removal)
        is_hidden = own is Own.ON_13 and not (qualifier and removal.kind is Kind.CALL)
        return None if is_hidden else use._replace(is_mapped=own is not Own.NOTHING)

    def _scoped(self, use: Use, before: str, at: int) -> Use | None:
        source, library = use.source, use.removal.library.name
        if before == "::":
            qualifier, start = token_before(source.derive(code_of), at)
            alias = rf"namespace\s+{re.escape(qualifier)}\s*=\s*(?:::)?{library}\s*;"
            if qualifier != library and not self.graph.reaches_text(source, re.compile(alias)):
                return None
            use = use._replace(start=start)
        elif use.removal.last in _ALSO_ELSEWHERE:
            return None
        else:
            opened = re.compile(rf"using\s+namespace\s+(?:::)?{library}\s*;")
            own = re.compile(rf"\b(?:struct|class|using|define|enum)\s+{use.removal.last}\b")
            if not self.graph.reaches_text(source, opened) or self.graph.reaches_text(source, own):
                return None
            after = source.derive(code_of)[use.end : use.end + 80]
            is_value = not re.match(r"\s*[(<{]|\s+\w|::", after) and before not in ("<", ",")
            if is_value or is_declared_at(source, use.start, use.end):
                return None
        stand_in = re.compile(
            rf"(?:namespace\s+{library}\s*\{{|{library.upper()}_NAMESPACE_BEGIN)(?s:.*?)"
            rf"\b(?:struct|class|using|void|unsigned|auto|N)\s+(?:::cuda::std::)?{use.removal.last}\b"
        )

        def defines(node: Node) -> object:
            is_own = isinstance(node, Source) and not self.vendored.holds(node.path)
            return isinstance(node, Source) and is_own and stand_in.search(node.text)

        return None if any(self.graph.passing(self.graph.reach(source), stand_in, defines)) else use

    def _is_cudas_prototype(self, source: Source, offset: int, name: str) -> bool:
        """Whether it is written by hand for a function that the project does not define."""
        return _is_prototype(source, offset + len(name)) and not self._has_body(name)

    def _is_defined_anywhere(self, name: str) -> bool:
        places = ((s, at) for s in self.tree.find([name], [CPP]) for at in definitions(s, name))
        return any(not _is_prototype(source, at + len(name)) for source, at in places)

    def _own_definition(self, source: Source, removal: Removal) -> Own:
        name, found = removal.name, Own.NOTHING
        files = self.graph.passing(
            self.graph.reach(source), name, lambda n: isinstance(n, Source) and definitions(n, name)
        )
        for file in (node for node in files if isinstance(node, Source)):
            is_always = self.graph.certain_reach(source) & self.graph.bit(file)
            for offset in definitions(file, name):
                if self._is_cudas_prototype(file, offset, name):
                    continue
                is_plain = is_always and not file.derive(conditionals_of).around(offset)
                macro = macro_at(file, offset + len(name))
                is_rename = macro and macro.body.strip() == removal.new
                is_on_13 = is_plain or is_rename or self.guards.is_for_13(file, offset)
                if is_on_13 and (macro or _takes_old_arguments(file, offset, removal)):
                    return Own.ON_13
                found = Own.SOMETIMES
        return found


def is_declared_at(source: Source, start: int, end: int) -> bool:
    """Whether the name here is that of a new macro, function, global or enumerator."""
    code = source.derive(code_of)
    before, at = token_before(code, start)
    after = code[end : end + 200].lstrip()
    macro = macro_at(source, start)
    if macro and at < macro.body_start:
        return False
    line = code[source.line_start(start) : end] + after[:1]
    if before == "define" or _POINTER.fullmatch(line):
        return True
    is_after_directive = code[source.line_start(at) : at + 1].lstrip().startswith("#") and not macro
    is_type = before.isidentifier() and before not in _STARTS_EXPRESSION and not is_after_directive
    # A macro that brings its own `;` may stand on the line above a call.
    is_macro_line = before.isupper() and "\n" in code[at:start] and not before.endswith("API")
    is_enumerator = before in ("{", ",") and re.match(r"=(?!=)", after)
    return bool(is_enumerator or (is_type and not is_macro_line and after.startswith("(")))


def _takes_old_arguments(source: Source, offset: int, removal: Removal) -> bool:
    """A function with CUDA 13's own parameters, such as a mock, does not serve the old calls."""
    spans = Use(removal, source, offset, offset + len(removal.name)).arguments or []
    has_location = any("Location" in source.text[start:end] for start, end in spans)
    return removal.kind is not Kind.CALL or not (
        has_location or len(spans) > len(removal.parameters)
    )


def _is_prototype(source: Source, end: int) -> bool:
    return bool(re.compile(r"\s*\([^;{}]*\)\s*;").match(source.derive(statements_of), end))


def definitions(source: Source, name: str) -> list[int]:
    """Where the file declares or defines the name."""
    if name not in source.text:
        return []
    matches = re.finditer(rf"\b{name}\b", source.derive(code_of))
    return [match.start() for match in matches if is_declared_at(source, *match.span())]
