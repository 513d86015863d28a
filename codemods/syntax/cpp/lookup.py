"""C++ name lookup across a project's files."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from operator import or_
from os.path import commonprefix
from typing import NamedTuple

from codemods.model.errors import Unreadable
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS, FUNCTION, LINKAGE, NAMESPACE
from codemods.syntax.cpp.lexer import occurrences
from codemods.syntax.cpp.macros import definitions_in
from codemods.syntax.cpp.names import (
    ALIAS,
    FORWARD,
    IMPORT,
    PARAMETER,
    VALUE,
    Path,
    declaration_at,
    may_declare_type,
    qualified_at,
    written_at,
)
from codemods.syntax.cpp.scopes import Scope

OUTSIDE = "outside"
_DIRECTIVE = "using namespace"


class Meaning(NamedTuple):
    path: Path
    kind: str  # how the name was declared; OUTSIDE for a name of the library
    is_certain: bool = True  # False where it depends on an `#if`


class Site(NamedTuple):
    """A place from which names are looked up, and what is known there."""

    source: Source
    offset: int
    files: int  # the headers that are visible
    # Whether a name of the library counts, although the project may not include its header.
    knows: Callable[[Path], bool]


class _Fact:
    """All the places that declare one name in the same way, in the same scope."""

    def __init__(self, kind: str, target: Path) -> None:
        self.kind = kind
        self.target = target
        self.files = 0
        self.certain_files = 0
        self.offsets: dict[Source, list[int]] = {}


class Lookup:
    """Declarations are collected one name at a time, and only from files that may hold it.

    `outside` has the names of a library whose headers need not be in the project, and says for
    each whether it is a namespace. Code for which `is_void` is true declares nothing.
    """

    def __init__(
        self,
        graph: IncludeGraph,
        outside: Mapping[Path, bool],
        is_void: Callable[[Source, int], bool],
    ) -> None:
        self.graph = graph
        self._outside = outside
        self._is_void = is_void
        self._facts: dict[tuple[str, bool], dict[Path, dict[object, _Fact]]] = {}
        self._indexed: dict[tuple[str, bool], int] = {}
        self._visible: dict[Source, list[int]] = {}
        self._paths: dict[Scope, Path] = {}
        self._classes: dict[Path, tuple[Source, Scope]] = {}
        self._targets: dict[tuple[Source, int, Path], list[Meaning]] = {}

    def site(self, source: Source, offset: int, knows: Callable[[Path], bool] = bool) -> Site:
        edges = self.graph.edges(source)
        if source not in self._visible:
            self.graph.reach(source)
            reached = (
                0 if self._is_void(source, i.start) else self.graph.reach(t) for i, t in edges
            )
            self._visible[source] = list(accumulate(reached, or_, initial=0))
        count = bisect_left(edges, offset, key=lambda edge: edge[0].start)
        return Site(source, offset, self._visible[source][count], knows)

    def resolve(self, site: Site, parts: Path, is_qualifier: bool = False) -> list[Meaning]:
        """What a name may mean. More than one meaning is an ambiguity, or a matter of `#if`."""
        if not parts:
            return []
        if parts[0] == "":
            found = [Meaning((), NAMESPACE)]
        else:
            found = self._unqualified(site, parts[0], is_qualifier or len(parts) > 1)
        for index, part in enumerate(parts[1:], 2):
            types_only = is_qualifier or index < len(parts)
            found = [
                member._replace(is_certain=member.is_certain and owner.is_certain)
                for owner in found
                for member in self._members(site, owner.path, part, types_only, set())
            ]
        return list(dict.fromkeys(found))

    def enclosing(self, source: Source, offset: int) -> list[Path]:
        """The scopes in which a name is looked up, innermost first."""
        paths: list[Path] = []
        for scope in self.graph.outline(source).at(offset).chain():
            for each in (scope, *scope.twins):
                path = self.path_of(source, each)
                paths += [path[:length] for length in range(len(path), -1, -1)]
        return sorted(dict.fromkeys(paths), key=len, reverse=True)

    def declarers(self, path: Path) -> Iterator[tuple[str, Source, int]]:
        """The kind and place of each declaration of a qualified name, in the files met so far."""
        for fact in list(self._index(path[-1], True).get(path[:-1], {}).values()):
            for source, offsets in fact.offsets.items():
                yield from ((fact.kind, source, offset) for offset in offsets)

    def kinds(self, name: str) -> list[tuple[Path, str]]:
        """Each scope that declares a type or a namespace of this name, and how."""
        index = self._index(name, True)
        return [(scope, fact.kind) for scope in index for fact in index[scope].values()]

    def path_of(self, source: Source, scope: Scope) -> Path:
        """A scope's qualified name. A function or a block gets a part that no code can spell."""
        for each in reversed(scope.chain()) if scope not in self._paths else ():
            if each not in self._paths:
                self._paths[each] = self._name_scope(source, each)
        return self._paths[scope]

    def _name_scope(self, source: Source, scope: Scope) -> Path:
        outer, head = self._paths[scope.parent] if scope.parent else (), scope.head
        if head.kind in (NAMESPACE, LINKAGE):
            return outer if head.is_inline else outer + head.name
        own = (f"@{id(source)}:{scope.start}",)
        if head.kind == CLASS and head.name:
            own = head.name[-1:]
        self._paths[scope] = outer + own  # stands in while the qualifier is looked up
        if head.kind in (CLASS, FUNCTION) and (qualifier := head.name[:-1]):
            outer = self._owner(self.site(source, scope.head_start), qualifier, outer)
        if head.kind == CLASS:
            self._classes[outer + own] = source, scope
        return outer + own

    def _owner(self, site: Site, qualifier: Path, outer: Path) -> Path:
        """The scope of an out-of-line member, as far as its qualifier is known."""
        for length in range(len(qualifier), 0, -1):
            if found := self.resolve(site, qualifier[:length], is_qualifier=True):
                return found[0].path + qualifier[length:]
        return outer + qualifier

    def _unqualified(self, site: Site, name: str, types_only: bool) -> list[Meaning]:
        found: list[Meaning] = []
        # A directive's names appear in the nearest scope that holds both it and its namespace.
        nominated: dict[Path, list[Meaning]] = {}
        for scope in self.enclosing(site.source, site.offset):
            for target in self._nominated(site, scope):
                shared = tuple(commonprefix([scope, target.path]))
                nominated.setdefault(shared, []).append(target)
            here = self._declared(site, scope, name, types_only)
            here = here or self._inherited(site, scope, name, types_only, set())
            for target in nominated.get(scope, ()):
                for meaning in self._declared(site, target.path, name, types_only):
                    here.append(
                        meaning._replace(is_certain=meaning.is_certain and target.is_certain)
                    )
            found += here
            if any(meaning.is_certain for meaning in here):
                break
        return found

    def _members(
        self, site: Site, scope: Path, name: str, types_only: bool, seen: set[Path]
    ) -> list[Meaning]:
        if scope in seen:
            return []
        seen.add(scope)
        return (
            self._declared(site, scope, name, types_only)
            or self._inherited(site, scope, name, types_only, seen)
            or [
                meaning
                for target in self._nominated(site, scope)
                for meaning in self._declared(site, target.path, name, types_only)
            ]
        )

    def _inherited(
        self, site: Site, scope: Path, name: str, types_only: bool, seen: set[Path]
    ) -> list[Meaning]:
        if scope not in self._classes:
            return []
        source, body = self._classes[scope]
        found = []
        for written in body.head.bases:
            for base in self._target(source, body.head_start, written):
                if base.path[-1:] == (name,):  # a class's own name is one of its members
                    found.append(Meaning(base.path, IMPORT))
                else:
                    found += self._members(site, base.path, name, types_only, seen)
        return found

    def _nominated(self, site: Site, scope: Path) -> list[Meaning]:
        """The namespaces that directives in `scope` name, directly or through one another."""
        index = self._index(_DIRECTIVE, True)
        found: dict[Path, Meaning] = {}
        pending = [Meaning(scope, NAMESPACE)] if scope in index else []
        while pending:
            via = pending.pop()
            for fact in list(index.get(via.path, {}).values()):
                if place := self._place(site, fact, via.path):
                    source, offset, is_certain = place
                    unknown = Meaning(tuple(filter(None, fact.target)), OUTSIDE)
                    for target in self._target(source, offset, fact.target) or [unknown]:
                        target = target._replace(is_certain=is_certain and via.is_certain)
                        if target.path not in found or target > found[target.path]:
                            found[target.path] = target
                            pending.append(target)
        return list(found.values())

    def _declared(self, site: Site, scope: Path, name: str, types_only: bool) -> list[Meaning]:
        found, path = [], (*scope, name)
        for fact in list(self._index(name, types_only).get(scope, {}).values()):
            if not (place := self._place(site, fact, scope)):
                continue
            source, offset, is_certain = place
            targets = self._target(source, offset, fact.target, fact.kind == ALIAS)
            if fact.kind == NAMESPACE and fact.target == ("",):
                found.append(Meaning(scope, NAMESPACE))
                continue
            if fact.kind == CLASS:
                self._register_class(source, offset)
            paths = [target.path for target in targets] or [path]
            found += [Meaning(each, fact.kind, is_certain) for each in paths]
        if path in self._outside and (self._outside[path] or site.knows(path)):
            found.append(Meaning(path, OUTSIDE))
        return found

    def _register_class(self, source: Source, offset: int) -> None:
        outline = self.graph.outline(source)
        self.path_of(source, outline.at(outline.code.find("{", offset) + 1))

    def _target(
        self, source: Source, offset: int, parts: Path, is_qualifier: bool = True
    ) -> list[Meaning]:
        """What a directive, an alias or a base class names, seen from where it stands."""
        key = (source, offset, parts)
        if parts and key not in self._targets:
            self._targets[key] = []  # ends a circle
            self._targets[key] = self.resolve(self.site(source, offset), parts, is_qualifier)
        return self._targets.get(key, [])

    def _place(self, site: Site, fact: _Fact, scope: Path) -> tuple[Source, int, bool] | None:
        """A visible declaration of the fact, and whether it is there in every configuration."""
        maybe = None
        for offset in fact.offsets.get(site.source, ()):
            is_member = scope in self._classes and fact.kind in (VALUE, CLASS)
            if offset >= site.offset and not is_member:
                break
            conditionals = site.source.derive(conditionals_of)
            if conditionals.implies(site.offset, offset):
                return site.source, offset, True
            if not conditionals.excludes(site.offset, offset):
                maybe = site.source, offset, False
        headers = site.files & ~self.graph.bit(site.source)
        if mask := fact.certain_files & headers or fact.files & headers:
            header = next(self.graph.members(mask))
            assert isinstance(header, Source)
            is_certain = bool(
                fact.certain_files & self.graph.certain_before(site.source, site.offset)
            )
            return header, fact.offsets[header][0], is_certain
        return maybe

    def _index(self, name: str, types_only: bool) -> dict[Path, dict[object, _Fact]]:
        key = (name, types_only)
        index = self._facts.setdefault(key, {})
        while (count := self._indexed.get(key, 0)) < len(self.graph.nodes):
            self._indexed[key] = count + 1
            source = self.graph.nodes[count]
            if not isinstance(source, Source) or name.partition(" ")[0] not in source.text:
                continue
            try:
                for scope, kind, target, offset in self._scan(source, name, types_only):
                    conditionals = source.derive(conditionals_of)
                    if conditionals.is_dead(offset) or self._is_void(source, offset):
                        continue
                    fact = index.setdefault(scope, {}).setdefault(
                        (kind, target), _Fact(kind, target)
                    )
                    fact.offsets.setdefault(source, []).append(offset)
                    fact.files |= 1 << count
                    fact.certain_files |= (not conditionals.around(offset)) << count
            except Unreadable:
                continue  # it gets its own finding if it needs a change
        return index

    def _scan(
        self, source: Source, name: str, types_only: bool
    ) -> Iterator[tuple[Path, str, Path, int]]:
        if name == _DIRECTIVE:
            pattern = re.compile(r"using\s+namespace\b")
            if pattern.search(source.text):
                outline = self.graph.outline(source)
                for match in pattern.finditer(outline.code):
                    scope = self.path_of(source, outline.at(match.start()))
                    yield scope, ALIAS, qualified_at(outline.code, match.end()), match.start()
            return
        mentions = occurrences(source.text, name)
        if not any(not types_only or may_declare_type(source.text, at) for at in mentions):
            return
        outline = self.graph.outline(source)
        for macro in definitions_in(source, name) if types_only else ():
            yield (), ALIAS, qualified_at(macro.body, 0), macro.directive.start
        for offset in occurrences(outline.code, name):
            written = written_at(outline.code, offset, name)
            found = written and declaration_at(outline, written)
            if not written or not found or (types_only and found.kind == VALUE):
                continue
            if types_only and found.kind == PARAMETER and "template" not in _line(source, offset):
                continue
            is_inline = found.kind == NAMESPACE and "inline namespace" in _line(source, offset)
            scope = self.path_of(source, found.scope) + found.inner
            kind = CLASS if found.kind == FORWARD and _is_unnamed(found.scope) else found.kind
            yield scope, kind, ("",) if is_inline else found.target, written.start


def _line(source: Source, offset: int) -> str:
    return source.text[source.line_start(offset) : offset]


def _is_unnamed(scope: Scope) -> bool:
    return bool(scope.parent) and scope.head.kind == NAMESPACE and not scope.head.name
