"""All the moves in force for a project, and the files that they may concern."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from codemods.model.change import Edit, Group, Topic
from codemods.model.errors import Unreadable
from codemods.model.languages import (
    BUILD_LANGUAGES,
    CPP,
    FOREIGN,
    OTHER_BUILD,
    PYTHON_LANGUAGES,
    is_unit,
)
from codemods.model.moves import CPP_KINDS, NAME_KINDS, Kind, Move, Moves
from codemods.model.prefixes import nearest
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.model.words import words_in
from codemods.syntax.cpp.conditionals import Branch, conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.includes import Include, includes_of
from codemods.syntax.cpp.names import Path

from .dependents import with_dependents
from .library import LibraryHeaders
from .needles import needles_for
from .paths import Match, PathMatcher, explain
from .providers import provided_moves
from .uses import Role, State, Use


def key_of(path: str) -> Group:
    return Group(Topic.MOVE, path)


def build_key(folder: str) -> Group:
    """The group of a build change that the moved code below `folder` cannot do without."""
    return Group(Topic.MOVE_BUILD, folder)


def role_of(move: Move) -> Role:
    return Role.SOURCE if is_unit(move.old) else Role.INCLUDE


def as_path(name: str) -> Path:
    return tuple(name.split("::"))


class Table:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.moves = tree.options.moves or Moves()
        # The project's own copies of moved files, which move too, with their upstream paths.
        self.copies: dict[str, str] = {}
        for provided in provided_moves(tree):
            self.moves += provided.moves
            self.copies |= provided.copies
        self.tree = with_dependents(tree, self.moves)
        self.graph = self.tree.shared(IncludeGraph)
        self.paths = PathMatcher(self.graph, self.moves, self.copies)
        self.names: dict[Path, Move] = {
            as_path(move.old): self.moves.name(move.old) or move
            for move in self.moves.entries
            if move.kind in NAME_KINDS
        }
        self.macros = {move.old: move for move in self.moves.of_kind(Kind.MACRO)}
        self._last_names = {path[-1] for path in self.names}
        self._matches: dict[Source, list[tuple[Include, Match]]] = {}
        self._fallbacks: dict[Source, set[Branch]] = {}

    def concerned(self) -> list[Source]:
        """The code and the build files that may name something moved."""
        languages = (CPP, *BUILD_LANGUAGES, FOREIGN, OTHER_BUILD)
        return self.find(needles_for(self.moves, CPP_KINDS), languages)

    def find(self, needles: Collection[str], languages: Collection[str]) -> list[Source]:
        """A submodule is mostly unrelated code, so there the file has to name the library too."""
        libraries = "|".join(re.escape(name) for name in {m.library for m in self.moves.entries})
        return [
            source
            for source in self.tree.find(needles, languages)
            if not self.tree.submodule_of(source.path) or re.search(libraries, source.text, re.I)
        ]

    def new_path(self, old: Path) -> Path | None:
        """What a qualified name is after the moves, unless it is gone."""
        move = self.names.get(old)
        return old if not move else as_path(move.new) if move.new else None

    def keeps_its_neighbours(self, old: Path) -> bool:
        """Whether a moved symbol ends up in the namespace that its old one becomes."""
        move, outer = self.names[old], self.moves.name("::".join(old[:-1]))
        namespace = as_path(outer.new) if outer and outer.new else old[:-1]
        return move.kind is Kind.SYMBOL and namespace == as_path(move.new or "")[:-1]

    def may_hold_cpp(self, source: Source) -> bool:
        """Python counts if its strings may hold C++ that is concerned."""
        if source.language not in PYTHON_LANGUAGES:
            return source.language == CPP
        included = re.findall(r"(?:#\s*i(?:nclude|mport)|__has_include)[^\n]*", source.text)
        if self.paths.may_occur_in("\n".join(included)) or (
            included and self.macros_in(source.text)
        ):
            return True
        names = self.names_in(source.text) if "::" in source.text or ";" in source.text else []
        pattern = rf"::(?:{'|'.join(names)})\b|\b(?:{'|'.join(names)})\b(?:::|[^\n=]*;)"
        return bool(names and re.search(pattern, source.text))

    def names_in(self, text: str) -> list[str]:
        """The last parts of moved names that the text holds."""
        if len(self._last_names) < 20:
            return sorted(name for name in self._last_names if name in text)
        return sorted(self._last_names & words_in(text))

    def macros_in(self, text: str) -> list[str]:
        return sorted(words_in(text).intersection(self.macros)) if self.macros else []

    @cached_property
    def library(self) -> LibraryHeaders:
        return LibraryHeaders(self.graph, self.moves)

    def matches(self, source: Source) -> list[tuple[Include, Match]]:
        """The file's includes of moved files."""
        if source not in self._matches:
            found = ((i, self.paths.match_include(source, i)) for i in includes_of(source))
            self._matches[source] = [(include, match) for include, match in found if match]
        return self._matches[source]

    def includes_moved_header(self, source: Source) -> bool:
        """Or a source that moves, but not one that is merely gone."""
        return any(match.move.new or not is_unit(i.path) for i, match in self.matches(source))

    def is_fallback(self, source: Source, offset: int) -> bool:
        """Whether this is the old branch of an `#if` whose other branch has the new header."""
        if source not in self._fallbacks:
            try:
                self._fallbacks[source] = set(self._old_branches(source))
            except Unreadable:
                self._fallbacks[source] = set()
        branches = self._fallbacks[source]
        return bool(branches) and not branches.isdisjoint(
            source.derive(conditionals_of).around(offset)
        )

    def _old_branches(self, source: Source) -> Iterator[Branch]:
        for old, match in self.matches(source):
            for new in includes_of(source):
                if new.path == match.spelling and new is not old:
                    around = source.derive(conditionals_of).around
                    others = {branch.group: branch for branch in around(new.start)}
                    yield from (b for b in around(old.start) if others.get(b.group, b) is not b)

    def includers_of(self, header: str, files: int) -> Iterator[Node]:
        """Those of the files that include the header with this old upstream path."""

        def includes_it(node: Node) -> bool:
            return isinstance(node, Source) and any(
                match.move.old == header and not self.is_fallback(node, include.start)
                for include, match in self.matches(node)
            )

        return self.graph.passing(files, ("includes", header), includes_it)

    def ties(self, source: Source, move: Move) -> list[Group]:
        """A file's changes go together, and with the move of the copy that it builds against."""
        copies = self._copies_by_family.get(move.family, ())
        return [key_of(path) for path in (source.path, *nearest(copies, source.path)[:1])]

    @cached_property
    def _copies_by_family(self) -> dict[str, list[str]]:
        copies: dict[str, list[str]] = {}
        for path, old in self.copies.items():
            if move := self.moves.path(old):
                copies.setdefault(move.family, []).append(path)
        return copies

    def rewritable(
        self, source: Source, offset: int, move: Move, role: Role, what: str, edits: Iterable[Edit]
    ) -> Use:
        use = self.use(source, offset, move, role, State.REWRITABLE, what)
        return use._replace(edits=tuple(edits))

    def use(
        self, source: Source, offset: int, move: Move, role: Role, state: State, detail: str
    ) -> Use:
        groups = tuple(self.ties(source, move))
        return Use(move, role, state, source.place(offset), detail, groups=groups)

    def superseded(self, source: Source, offset: int, move: Move) -> Iterator[Use]:
        """Where a dropped source's code lives on, the list may need another entry."""
        if move.has_successors:
            detail = f"{move.old} is gone ({move.note}), so it is dropped; list what replaces it"
            yield self.use(source, offset, move, Role.SOURCE, State.SUPERSEDED, detail)

    def unfollowed(self, source: Source, offset: int, match: Match) -> Use:
        """A moved path for which there is no new spelling here, or that may not be the one."""
        state = State.MANUAL if match.doubt or match.move.new else State.GONE
        return self.use(source, offset, match.move, role_of(match.move), state, explain(match))
