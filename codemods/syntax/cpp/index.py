"""Where a project declares a name.

It is collected one name at a time, and only from the files that a lookup can see and that may hold
the name. Most headers are therefore never parsed.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from codemods.model.errors import Unreadable
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS, FUNCTION, NAMESPACE
from codemods.syntax.cpp.lexer import occurrences, skip_space, statements_of, token_before
from codemods.syntax.cpp.macros import definitions_in
from codemods.syntax.cpp.names import (
    ALIAS,
    FORWARD,
    PARAMETER,
    VALUE,
    Path,
    declaration_at,
    may_declare,
    qualified_at,
    written_at,
)
from codemods.syntax.cpp.scopes import Outline, Scope

# The name under which using-directives are indexed.
DIRECTIVE = "using namespace"
# The target of an inline namespace, whose names are those of the namespace around it.
TRANSPARENT = ("",)


class Fact:
    """All the places that declare one name in the same way, in the same scope."""

    def __init__(self, kind: str, target: Path) -> None:
        self.kind = kind
        self.target = target
        self.files = 0
        self.certain_files = 0
        self.offsets: dict[Source, list[int]] = {}


Facts = dict[Path, dict[tuple[str, Path], Fact]]


def directive_offsets(source: Source) -> list[int]:
    """Where the name in each using-directive starts. That name cannot depend on its directive."""
    pattern = re.compile(r"using\s+namespace\b")
    code = source.derive(statements_of) if pattern.search(source.text) else ""
    return [skip_space(code, match.end()) for match in pattern.finditer(code)]


def _is_base(outline: Outline, offset: int) -> bool:
    """Whether the name stands where a base class would."""
    marks = (":", ",", "public", "private", "protected", "virtual")
    if token_before(outline.code, offset)[0] not in marks:
        return False
    end = re.compile("[;{]").search(outline.code, offset)
    return bool(end and end[0] == "{" and outline.at(end.end()).head.kind != FUNCTION)


class Index:
    def __init__(
        self,
        graph: IncludeGraph,
        path_of: Callable[[Source, Scope], Path],
        is_skipped: Callable[[Source, int], bool],
    ) -> None:
        self._graph = graph
        self._path_of = path_of
        self._is_skipped = is_skipped
        self._mentions = cache(lambda source, name: list(occurrences(source.text, name)))
        self._facts: dict[tuple[str, bool], Facts] = {}
        self._scanned: dict[tuple[str, bool], int] = {}
        # The names that a class may inherit. For all others, its bases need not be looked up.
        self.inheritable: set[str] = set()

    def facts(self, name: str, types_only: bool, files: int) -> Facts:
        """The declarations by scope: all those in `files`, and perhaps others."""
        key = (name, types_only)
        facts, scanned = self._facts.setdefault(key, {}), self._scanned.get(key, 0)
        if fresh := files & ~scanned:
            self._scanned[key] = scanned | fresh
            for source in self._graph.members(fresh):
                if isinstance(source, Source) and name.partition(" ")[0] in source.text:
                    try:
                        self._add(facts, source, name, types_only)
                    except Unreadable:
                        continue  # it gets its own finding if it needs a change
        return facts

    def _add(self, facts: Facts, source: Source, name: str, types_only: bool) -> None:
        found = (
            self._directives(source) if name == DIRECTIVE else self._scan(source, name, types_only)
        )
        for scope, kind, target, offset in found:
            conditionals, bit = source.derive(conditionals_of), self._graph.bit(source)
            if not (conditionals.is_dead(offset) or self._is_skipped(source, offset)):
                fact = facts.setdefault(scope, {}).setdefault((kind, target), Fact(kind, target))
                fact.offsets.setdefault(source, []).append(offset)
                fact.files |= bit
                fact.certain_files |= 0 if conditionals.around(offset) else bit

    def _directives(self, source: Source) -> Iterator[tuple[Path, str, Path, int]]:
        for start in source.derive(directive_offsets):
            outline = self._graph.outline(source)
            scope = self._path_of(source, outline.at(start))
            yield scope, ALIAS, qualified_at(outline.code, start), start

    def _scan(
        self, source: Source, name: str, types_only: bool
    ) -> Iterator[tuple[Path, str, Path, int]]:
        text = source.text
        offsets = [
            at for at in self._mentions(source, name) if may_declare(text, at, name, types_only)
        ]
        if not offsets:
            return
        outline = self._graph.outline(source)
        for macro in definitions_in(source, name) if types_only else ():
            yield (), ALIAS, qualified_at(macro.body, 0), macro.directive.start
        for offset in offsets:
            written = outline.code.startswith(name, offset) and written_at(
                outline.code, offset, name
            )
            # `using Base::Base` inherits constructors, and declares no name.
            if not written or written.parts[-2:] == (name, name):
                continue
            if _is_base(outline, written.start):
                self.inheritable.add(name)
            found = declaration_at(outline, written)
            line = text[source.line_start(offset) : offset]
            is_value = found and (
                found.kind == VALUE or (found.kind == PARAMETER and "template" not in line)
            )
            if not found or (types_only and is_value):
                continue
            if found.scope.head.kind == CLASS and found.scope.head.name[-1:] != (name,):
                self.inheritable.add(name)
            is_unnamed = (
                found.scope.parent
                and found.scope.head.kind == NAMESPACE
                and not found.scope.head.name
            )
            kind = CLASS if found.kind == FORWARD and is_unnamed else found.kind
            target = (
                TRANSPARENT if kind == NAMESPACE and "inline namespace" in line else found.target
            )
            yield self._path_of(source, found.scope) + found.inner, kind, target, written.start
