"""What a written name meant before the move, and how to write it after."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from codemods.model.languages import CPP, is_header
from codemods.model.moves import Move
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import Node
from codemods.syntax.cpp.heads import CLASS, NAMESPACE
from codemods.syntax.cpp.lexer import code_of, occurrences, statements_of
from codemods.syntax.cpp.lookup import OUTSIDE, Lookup, Meaning, Site
from codemods.syntax.cpp.macros import Macro, macro_at
from codemods.syntax.cpp.names import ALIAS, FORWARD, PARAMETER, VALUE, Path

from ._table import Table, as_path


class Resolver:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._graph = table.graph
        self._own: dict[tuple[str, int], bool] = {}
        self._arrivals = {as_path(m.new): m for m in table.names.values() if m.new}
        # What the upstream still declares under the same last name may be what the code means.
        last_names = {path[-1] for path in (*table.names, *self._arrivals)}
        kept = map(as_path, table.moves.upstream.names if table.moves.upstream else ())
        known = {
            *table.names,
            *(p for p in kept if p[-1] in last_names and p not in self._arrivals),
        }
        known |= {path[:length] for path in known for length in range(1, len(path))}
        # The names and namespaces that only the move brings, each with the moves that do.
        self._new: dict[Path, list[Move]] = {}
        for path, move in self._arrivals.items():
            for prefix in {path[:length] for length in range(1, len(path) + 1)} - known:
                self._new.setdefault(prefix, []).append(move)
        self._new_words = {path[-1] for path in self._new}
        self._namespaces = {
            path
            for path in self._new
            if path not in self._arrivals or self._arrivals[path].kind == "namespace"
        }
        self._library = known | self._new.keys()
        self.lookup = Lookup(table.graph, self._library, self._is_included, table.is_fallback)

    def before(self, source: Source, offset: int, parts: Path, is_qualifier: bool) -> list[Meaning]:
        """What the name meant, wherever it is compiled."""
        found = self.lookup.meant(source, offset, parts, is_qualifier)
        if macro := macro_at(source, offset):
            if not found or (len(parts) == 1 and self._is_also_own(parts[0])):
                sites = self._expansions(macro, {macro.name})
                found = [
                    m for site in sites for m in self.lookup.meant(*site, parts, is_qualifier)
                ] or found
            if not found and not self._is_also_own(parts[-1]):
                found = self._reached(source, parts)
        elif not found and is_header(source.path) and source.language == CPP:
            # A header that is not self-contained gets its context from where it is included.
            for includer, include in self._graph.include_sites(source):
                found += self.lookup.meant(includer, include.start, parts, is_qualifier)
        return list(dict.fromkeys(found))

    def _is_included(self, site: Site, path: Path) -> bool:
        if path in self._new:
            return any(self._reaches_new(site, move) for move in self._new[path])
        move = self._table.names.get(path)
        return not (move and move.header) or self._reaches(site, move.header)

    def contest(self, users: list[Source]) -> tuple[set[str], list[Source]]:
        """The new names that the project has too, and the files in which they may be captured.

        Those share a translation unit with one of the `users` of the moved code.
        """
        graph, copies = self._graph, self._table.copies
        headers = [s for s in users if is_header(s.path) and s.path not in copies]
        paths = graph.users(header.path for header in headers if self._brings_namespace(header))
        includers = filter(None, map(graph.tree.read, sorted(paths)))
        files = reduce(or_, map(graph.reach, (*users, *includers)), 0)
        names = set(filter(self._has_rival, {path[-1] for path in self._namespaces}))
        exposed = [
            node
            for node in (graph.members(files) if names else ())
            if isinstance(node, Source) and node.path not in copies
            if any(name in node.text for name in names)
        ]
        return names, sorted(exposed, key=lambda source: source.path)

    def _brings_namespace(self, header: Source) -> bool:
        """Whether its includers may meet a new namespace that they did not have from it before."""
        certain = self._graph.certain_reach(header)
        return not all(
            any(
                self._graph.bit(other) & certain and not other.derive(conditionals_of).around(at)
                for _, other, at in self.lookup.declarers(path)
            )
            for path in self._namespaces
        )

    def _has_rival(self, name: str) -> bool:
        """A local variable is found before any namespace, so it is none."""
        return any(
            kind != NAMESPACE if (*scope, name) in self._library else not is_local
            for scope, kind in self.lookup.kinds(name, types_only=False)
            for is_local in [kind in (VALUE, PARAMETER) and "@" in "".join(scope)]
        )

    def clash(self, source: Source, path: Path, kind: str) -> Move | None:
        """The move that gives the upstream a name that the project declares here."""
        if path in self._namespaces and kind != NAMESPACE:
            moves = self._new[path]
        else:
            moves = (
                [self._arrivals[path]] if path in self._arrivals and kind in (CLASS, ALIAS) else []
            )
        site = self._with_company(self.lookup.site(source, len(source.text))) if moves else None
        return next((m for m in moves if site and m.header and self._reaches(site, m.header)), None)

    def _with_company(self, site: Site) -> Site:
        """A header also meets whatever its includers include."""
        is_shared = is_header(site.source.path) and site.source.language == CPP
        return site._replace(files=self._graph.company(site.source)) if is_shared else site

    def captor(
        self, source: Source, offset: int, parts: Path, is_qualifier: bool, own: set[Path]
    ) -> Move | None:
        """The move whose new name would hide the project's own here, or make it ambiguous."""
        if self._new_words.isdisjoint(parts):
            return None
        site = self.lookup.site(source, offset)
        brought: list[Move] = []
        around = self._with_company(site)

        def is_declared(path: Path) -> bool:
            moves = self._new.get(path, ())
            brought.extend(m for m in moves if not m.header or self._reaches(around, m.header))
            return any(move in brought for move in moves) or self._is_included(site, path)

        found = self.lookup.resolve(site._replace(knows=is_declared), parts, is_qualifier)
        return brought[0] if brought and {m.path for m in found} != own else None

    def _reaches(self, site: Site, header: str) -> bool:
        own = self._table.matches(site.source)
        is_direct = any(m.move.old == header and i.start < site.offset for i, m in own)
        return is_direct or any(self._table.includers_of(header, site.files))

    def _reaches_new(self, site: Site, move: Move) -> bool:
        moved = self._table.moves.path(move.header or "")
        new = f"/{moved.new if moved else move.header}"

        def is_it(node: Node) -> bool:
            return (
                new.endswith(f"/{node}") if isinstance(node, str) else f"/{node.path}".endswith(new)
            )

        return any(self._graph.passing(site.files, ("is", new), is_it))

    def _reached(self, source: Source, parts: Path) -> list[Meaning]:
        """The moved names that end in `parts`, from headers that the file includes."""
        site = self.lookup.site(source, len(source.text))
        return [
            Meaning(path, OUTSIDE)
            for path, move in self._table.names.items()
            if path[-len(parts) :] == parts and move.header and self._reaches(site, move.header)
        ]

    def is_suspect(self, source: Source, parts: Path) -> Move | None:
        """The move that a name may belong to, although lookup finds nothing for it."""
        moves = [
            move
            for path, move in self._table.names.items()
            if path[-len(parts) :] == parts and move.new and move.header
        ]
        # Most short names are too common to suspect. A built-in move's name is known not to be.
        certain = [move for move in moves if move.family != "moves"]
        if reached := self._reached(source, parts):
            return self._table.names[reached[0].path] if certain else None
        everything = self._graph.everything
        is_used = certain and any(self._table.includers_of(certain[0].header or "", everything))
        return certain[0] if is_used and not self._is_also_own(parts[-1]) else None

    def _is_also_own(self, name: str) -> bool:
        """Whether the project has a type of its own with this name."""
        key = name, len(self._graph.nodes)
        if key not in self._own:
            self._own[key] = any(
                kind in (CLASS, FORWARD, ALIAS) and (*scope, name) not in self._table.names
                for scope, kind in self.lookup.kinds(name)
            )
        return self._own[key]

    def _expansions(self, macro: Macro, seen: set[str]) -> Iterator[tuple[Source, int]]:
        for source in self._table.tree.find([macro.name], [CPP]):
            for offset in occurrences(source.derive(code_of), macro.name):
                if source.derive(statements_of).startswith(macro.name, offset):
                    yield source, offset
                elif (outer := macro_at(source, offset)) and outer.name not in seen:
                    seen.add(outer.name)
                    yield from self._expansions(outer, seen)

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
        is_namespace = self._table.names[old].kind == "namespace"
        if old[:-1] == new[:-1] or old[-1] == new[-1]:
            in_place = (*parts[:-1], new[-1])
            found = self.lookup.resolve(site, in_place, is_namespace)
            owners = {owner.path for owner in self.lookup.resolve(site, parts[:1], True)}
            is_clear = len(parts) == 1 or len(owners) == 1
            if is_clear and found and all(m.path == new and m.is_certain for m in found):
                return in_place
        site = self._with_company(site)  # what includers declare first can hide a name too
        enclosing = self.lookup.enclosing(source, offset)
        for length in range(len(new) - 1, -1, -1):
            if new[:length] in enclosing:
                found = self.lookup.resolve(site, new[length : length + 1], length + 1 < len(new))
                is_plain = {meaning.path for meaning in found} == {new[: length + 1]}
                return new[length:] if is_plain else absolute
        return absolute

    def _outlives(self, path: Path) -> bool:
        return path not in self._table.names or self._table.names[path].kind == "namespace"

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
        rivals = (
            self._graph.bit(other) & self._graph.reach(source)
            for scope, _ in self.lookup.kinds(old[-1])
            if (*scope, old[-1]) != old
            for _, other, _ in self.lookup.declarers((*scope, old[-1]))
        )
        return is_included and not any(rivals)
