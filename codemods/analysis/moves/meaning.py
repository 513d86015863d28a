"""What a written name meant before the move, and how to write it after."""

from collections.abc import Iterator
from functools import cache

from codemods.model.languages import CPP, is_header
from codemods.model.moves import Kind, Move
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.heads import CLASS
from codemods.syntax.cpp.lexer import code_of, occurrences, statements_of
from codemods.syntax.cpp.lookup import OUTSIDE, Lookup, Meaning, Site
from codemods.syntax.cpp.macros import Macro, macro_at
from codemods.syntax.cpp.names import ALIAS, FORWARD, IMPORT, Path, qualified_at

from .arrivals import Arrivals
from .conflicts import Conflicts
from .table import Table


class Resolver:
    def __init__(self, tree: Tree) -> None:
        self._table = table = tree.shared(Table)
        self._graph = table.graph
        self._own: dict[tuple[str, int], bool] = {}
        self._arrivals = arrivals = Arrivals(table)
        self.lookup = Lookup(table.graph, arrivals.library, arrivals.is_included, table.is_fallback)
        self.lookup.allow_inherited(m.last for m in table.moves.entries if m.kind is Kind.MEMBER)
        self._taken = cache(self._declarations_of)
        self.conflicts = Conflicts(table, arrivals, self.lookup)

    def before(self, source: Source, offset: int, parts: Path, is_qualifier: bool) -> list[Meaning]:
        """What the name meant, wherever it is compiled."""
        found = self.lookup.meant(source, offset, parts, is_qualifier)
        if macro := macro_at(source, offset):
            if not found or (len(parts) == 1 and self._is_declared_too(parts[0])):
                sites = self.expansions(macro, {macro.name})
                found = [
                    m for site in sites for m in self.lookup.meant(*site, parts, is_qualifier)
                ] or found
            if not found and not self.is_also_own(parts[-1]):
                found = self._reached(source, parts)
        elif not found and is_header(source.path) and source.language == CPP:
            # A header that is not self-contained gets its context from where it is included.
            for includer, include in self._graph.include_sites(source):
                found += self.lookup.meant(includer, include.start, parts, is_qualifier)
        return list(dict.fromkeys(found))

    def _reached(self, source: Source, parts: Path) -> list[Meaning]:
        """The moved names that end in `parts`, from headers that the file includes."""
        site = self.lookup.site(source, len(source.text))
        return [
            Meaning(path, OUTSIDE)
            for path, move in self._table.names.items()
            if path[-len(parts) :] == parts
            if move.header and self._arrivals.reaches_old(site, move.header)
        ]

    def in_reach(self, source: Source, name: str) -> list[Meaning]:
        """The moved names that end so, and whose header the file may get in any way."""
        site = self.lookup.site(source, len(source.text))
        return [
            Meaning(path, OUTSIDE)
            for path, move in self._table.names.items()
            if path[-1] == name and move.header and self._arrivals.may_reach(site, move)
        ]

    def is_suspect(self, source: Source, parts: Path) -> Move | None:
        """The move that a name may belong to, although lookup finds nothing for it."""
        moves = [
            move
            for path, move in self._table.names.items()
            if path[-len(parts) :] == parts and move.new != move.old and move.header
        ]
        if found := self._reached(source, parts):
            return self._table.names[found[0].path]
        everything = self._graph.everything
        is_used = moves and (
            any(self._table.includers_of(moves[0].header or "", everything))
            or self._arrivals.may_reach(self.lookup.site(source, len(source.text)), moves[0])
        )
        return moves[0] if is_used and not self.is_also_own(parts[-1]) else None

    def is_also_own(self, name: str) -> bool:
        """Whether the project has a type of its own with this name."""
        key = name, len(self._graph.nodes)
        if key not in self._own:
            self._own[key] = any(
                kind in (CLASS, FORWARD, ALIAS) and (*scope, name) not in self._table.names
                for scope, kind in self.lookup.kinds(name)
            )
        return self._own[key]

    def _is_declared_too(self, name: str) -> bool:
        """Whether the project has a type, a function or a variable of its own with this name."""
        scopes = (scope for scope, _ in self.lookup.kinds(name, types_only=False))
        return any((*scope, name) not in self._table.names for scope in scopes)

    def expansions(self, macro: Macro, seen: set[str]) -> Iterator[tuple[Source, int]]:
        for source in self._table.tree.find([macro.name], [CPP]):
            for offset in occurrences(source.derive(code_of), macro.name):
                if source.derive(statements_of).startswith(macro.name, offset):
                    yield source, offset
                elif (outer := macro_at(source, offset)) and outer.name not in seen:
                    seen.add(outer.name)
                    yield from self.expansions(outer, seen)

    def after(self, source: Source, offset: int, parts: Path, old: Path, new: Path) -> Path:
        """The shortest usual spelling that is sure to mean `new` here."""
        absolute = ("", *new)
        scopes = self._graph.outline(source).at(offset).chain()
        if (
            parts[0] == ""
            or macro_at(source, offset)
            or any(s.twins and s.holds_declarations for s in scopes)
        ):
            return absolute
        site = self.lookup.site(source, offset, self._outlives)
        is_namespace = self._table.names[old].kind is Kind.NAMESPACE
        if old[:-1] == new[:-1] or old[-1] == new[-1]:
            in_place = (*parts[:-1], new[-1])
            found = self.lookup.resolve(site, in_place, is_namespace)
            owners = {owner.path for owner in self.lookup.resolve(site, parts[:1], True)}
            is_clear = len(parts) == 1 or len(owners) == 1
            if is_clear and found and all(m.path == new and m.is_certain for m in found):
                return in_place
        site = self.lookup.with_same_unit_files(
            site
        )  # what includers declare first can hide a name too
        enclosing = self.lookup.enclosing(source, offset)
        for length in range(len(new) - 1, -1, -1):
            if new[:length] in enclosing:
                found = self.lookup.resolve(site, new[length : length + 1], length + 1 < len(new))
                is_plain = {meaning.path for meaning in found} == {new[: length + 1]}
                return new[length:] if is_plain else absolute
        return absolute

    def _outlives(self, path: Path) -> bool:
        move = self._table.names.get(path)
        return not move or move.kind is Kind.NAMESPACE or move.new == move.old

    def is_taken(self, source: Source, offset: int, old: Path) -> bool:
        """Whether a name was renamed to one that the project has for something else."""
        new = self._table.new_path(old)
        is_symbol = self._table.names[old].kind is Kind.SYMBOL
        return bool(is_symbol and new and new[-1] != old[-1]) and not self.may_import(
            source, offset, old
        )

    def may_import(self, source: Source, offset: int, old: Path) -> bool:
        """Whether a using-declaration of the new name would neither clash nor hide anything."""
        new = self._table.new_path(old) or old
        found = self.lookup.resolve(self.lookup.site(source, offset), new[-1:])
        if any(self._table.new_path(each.path) != new for each in found):
            return False
        files = self.lookup.with_same_unit_files(self.lookup.site(source, len(source.text))).files
        # A name that was in reach here already cannot be hidden by more than it was before.
        scopes = self.lookup.enclosing(source, offset) if new[-1] == old[-1] else None
        return not any(
            bit & (files | self._graph.bit(source)) and (scopes is None or scope in scopes)
            for scope, bit in self._taken(new)
        )

    def _declarations_of(self, new: Path) -> list[tuple[Path, int]]:
        """The scopes and files that declare the last part of a new name for something else."""
        for source in self._table.find(new[-1:], [CPP]):
            self._graph.reach(source)
        found = []
        for scope, _ in self.lookup.kinds(new[-1], types_only=False):
            for kind, source, offset in self.lookup.declarers((*scope, new[-1]), types_only=False):
                written = qualified_at(source.derive(code_of), offset)
                meanings = (
                    self.lookup.meant(source, offset, written, False) if kind == IMPORT else ()
                )
                is_same = self._table.new_path((*scope, new[-1])) == new or (
                    kind == IMPORT and any(self._table.new_path(m.path) == new for m in meanings)
                )
                found += [] if is_same else [(scope, self._graph.bit(source))]
        return found

    def is_declarable(self, source: Source, offset: int, old: Path) -> bool:
        """Whether a using-declaration here finds the name for sure, and clashes with nothing."""
        header = self._table.names[old].header
        site = Site(source, offset, self._graph.certain_before(source, offset), bool)
        implies = source.derive(conditionals_of).implies
        own = [i for i, match in self._table.matches(source) if match.move.old == header]
        is_included = any(i.start < offset and implies(offset, i.start) for i in own) or any(
            not other.derive(conditionals_of).around(include.start)
            for other in self._table.includers_of(header or "", site.files)
            if isinstance(other, Source)
            for include, match in self._table.matches(other)
            if match.move.old == header
        )
        namesakes = (
            self._graph.bit(other) & self._graph.reach(source)
            for scope, _ in self.lookup.kinds(old[-1])
            if (*scope, old[-1]) != old
            for _, other, _ in self.lookup.declarers((*scope, old[-1]))
        )
        return is_included and not any(namesakes)
