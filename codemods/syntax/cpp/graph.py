"""Which files of a project include which."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from codemods.model.languages import CPP, TEXT, may_be_cpp
from codemods.model.prefixes import nearest
from codemods.model.regex import Regex
from codemods.model.source import Source
from codemods.model.tree import Tree, by_path
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.includes import Include, includes_of, unconditional_includes_of
from codemods.syntax.cpp.macros import Macro, definitions_in
from codemods.syntax.cpp.scopes import Outline

# A header's path, where it is in the tree, or else its name as spelled.
Node = Source | str
_INCLUDE_FOLDERS = ("", "include", "inc", "src", "common")


class Reach:
    """For each node, the union of `own` over all that it reaches. Sets are bit masks.

    One pass of Tarjan's algorithm, without recursion, so cycles and deep chains stay linear.
    """

    def __init__(self, successors: Callable[[Node], Iterable[Node]], own: Callable[[Node], int]):
        self._successors = successors
        self._own = own
        self._masks: dict[Node, int] = {}

    def __call__(self, start: Node) -> int:
        if start in self._masks:
            return self._masks[start]
        index, low, partial = {start: 0}, {start: 0}, {start: 0}
        open_nodes = [start]
        path = [(start, iter(self._successors(start)))]
        while path:
            node, successors = path[-1]
            for successor in successors:
                if successor in self._masks:
                    partial[node] |= self._masks[successor]
                elif successor in index:
                    low[node] = min(low[node], index[successor])
                else:
                    index[successor] = low[successor] = len(index)
                    partial[successor] = 0
                    open_nodes.append(successor)
                    path.append((successor, iter(self._successors(successor))))
                    break
            else:
                path.pop()
                mask = partial.pop(node) | self._own(node)
                while low[node] == index[node] and node not in self._masks:
                    self._masks[open_nodes.pop()] = mask
                if path:
                    parent = path[-1][0]
                    partial[parent] |= mask
                    low[parent] = min(low[parent], low[node])
        return self._masks[start]


class IncludeGraph:
    """There is no compiler command to ask, so a name means the nearest file that fits it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self._resolved: dict[tuple[str, str, str], str | None] = {}
        self._edges: dict[Source, list[tuple[Include, Node]]] = {}
        self._includers: dict[str | None, list[str]] = defaultdict(list)
        self._outlines: dict[Source, Outline] = {}
        self._tested: dict[object, dict[bool, int]] = {}
        self.reach = Reach(self._included, self.bit)
        self.certain_reach = Reach(self._always_included, self.bit)
        # Everything that shares a translation unit with a file.
        self.same_unit_files = Reach(self._including, self.reach)

    def bit(self, node: Node) -> int:
        if node not in self._numbers:
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return 1 << self._numbers[node]

    @property
    def everything(self) -> int:
        """All the nodes met so far."""
        return (1 << len(self.nodes)) - 1

    def members(self, mask: int) -> Iterator[Node]:
        while mask:
            lowest = mask & -mask
            yield self.nodes[lowest.bit_length() - 1]
            mask ^= lowest

    def passing(self, files: int, key: object, test: Callable[[Node], object]) -> Iterator[Node]:
        """The files that pass `test`. Each is tested when its turn comes, once for each `key`."""
        masks = self._tested.setdefault(key, {False: 0, True: 0})
        for node in self.members(files & ~masks[False]):
            bit = self.bit(node)
            passes = bool(masks[True] & bit or test(node))
            masks[passes] |= bit
            if passes:
                yield node

    def subset(self, files: int, key: object, test: Callable[[Node], object]) -> int:
        """`passing` as a mask, which costs nothing for the files that were tested before."""
        masks = self._tested.setdefault(key, {False: 0, True: 0})
        for node in self.members(files & ~masks[False] & ~masks[True]):
            masks[bool(test(node))] |= self.bit(node)
        return files & masks[True]

    def reaches_text(self, source: Source, pattern: Regex) -> bool:
        """Whether the pattern occurs in the file, or in a header that it reaches."""

        def holds_it(node: Node) -> object:
            return isinstance(node, Source) and pattern.search(node.text)

        return any(self.passing(self.reach(source), pattern, holds_it))

    def resolve(self, includer: str, spelled: str, delimiter: str = '"') -> str | None:
        if not (candidates := self.tree.named(spelled.rpartition("/")[2])):
            return None
        key = (includer.rpartition("/")[0], spelled, delimiter)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(candidates, *key)
        return self._resolved[key]

    @staticmethod
    def _resolve(
        candidates: Sequence[str], folder: str, spelled: str, delimiter: str
    ) -> str | None:
        beside = posixpath.normpath(posixpath.join(folder, spelled))
        if delimiter != "<" and beside in candidates:
            return beside
        tail = "/" + posixpath.normpath(spelled).rpartition("../")[2].lstrip("/")
        fitting = [path for path in candidates if f"/{path}".endswith(tail)]
        if delimiter == "<" and "/" not in spelled:  # most likely a system header
            fitting = [
                path
                for path in fitting
                if path == beside or f"/{path}".split("/")[-2].lower() in _INCLUDE_FOLDERS
            ]
        return min(sorted(nearest(fitting, folder + "/")), key=len, default=None)

    def target(self, source: Source, include: Include) -> Node:
        return self._target(source, include.path, include.delimiter)

    def _target(self, source: Source, spelled: str, delimiter: str) -> Node:
        """A list such as `modes.def` shows no language of its own, but its includer does."""
        path = self.resolve(source.path, spelled, delimiter)
        if not (header := self.tree.read(path) if path else None):
            return spelled
        is_code = header.language == CPP or (header.language == TEXT and "." in spelled[-5:])
        return header if is_code else spelled

    def edges(self, source: Source) -> list[tuple[Include, Node]]:
        if source not in self._edges:
            self._edges[source] = [(i, self.target(source, i)) for i in includes_of(source)]
        return self._edges[source]

    def certain_before(self, source: Source, offset: int) -> int:
        """The headers that are included before `offset` in every configuration that reaches it."""
        conditionals, mask = source.derive(conditionals_of), 0
        for include, target in self.edges(source):
            if include.start < offset and conditionals.implies(offset, include.start):
                mask |= self.certain_reach(target)
        return mask

    def _included(self, node: Node) -> list[Node]:
        return [] if isinstance(node, str) else [target for _, target in self.edges(node)]

    def _always_included(self, node: Node) -> list[Node]:
        if isinstance(node, str):
            return []
        certain = {include.start for include in node.derive(unconditional_includes_of)}
        return [target for include, target in self.edges(node) if include.start in certain]

    @cached_property
    def _includes_by_name(self) -> dict[str, list[tuple[str, str, str]]]:
        """All the project's includes, as `resolve` takes them. Few ever need to be resolved."""

        def own_includes(source: Source) -> Iterator[tuple[str, str, str]]:
            for each in includes_of(source) if source.language == CPP else ():
                if self.tree.named(each.path.rpartition("/")[2]):
                    yield source.path, sys.intern(each.path), each.delimiter

        includes = defaultdict(list)
        paths = list(filter(may_be_cpp, self.tree.paths))
        for include in self.tree.map(by_path(self.tree, own_includes), paths):
            includes[include[1].rpartition("/")[2]].append(include)
        return includes

    def includers(self, path: str) -> Sequence[str]:
        """The files that include this one. The first call reads the whole project."""
        for include in self._includes_by_name.pop(path.rpartition("/")[2], ()):
            self._includers[self.resolve(*include)].append(include[0])
        return self._includers.get(path, ())

    def _including(self, node: Node) -> list[Source]:
        paths = self.includers(node.path) if isinstance(node, Source) else ()
        return [source for source in map(self.tree.read, paths) if source]

    def include_sites(self, header: Source) -> list[tuple[Source, Include]]:
        return [
            (source, include)
            for source in dict.fromkeys(self._including(header))
            for include, target in self.edges(source)
            if target is header
        ]

    def users(self, paths: Iterable[str]) -> set[str]:
        """The given files, and all that include one of them, however indirectly."""
        found = set(paths)
        pending = list(found)
        while pending:
            fresh = set(self.includers(pending.pop())) - found
            found |= fresh
            pending += fresh
        return found

    def macro(self, source: Source, name: str) -> tuple[Source, Macro] | None:
        """A definition of the macro that the file reaches, its own first."""
        definers = self.passing(
            self.reach(source),
            ("macro", name),
            lambda node: isinstance(node, Source) and definitions_in(node, name),
        )
        for node in chain([source], definers):
            if isinstance(node, Source) and (macros := definitions_in(node, name)):
                return node, max(macros, key=lambda macro: len(macro.body.strip()))
        return None

    def outline(self, source: Source) -> Outline:
        """The file's scopes, with those that macros from its headers open."""

        def find_macro(name: str) -> Macro | None:
            found = self.macro(source, name)
            return found[1] if found else None

        if source not in self._outlines:
            self._outlines[source] = Outline(source, find_macro)
        return self._outlines[source]
