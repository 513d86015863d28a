"""Whether a file can take on an NVTX header, given the other headers and names around it."""

from functools import cache, cached_property

from codemods.analysis.clashes import clashes_in
from codemods.analysis.own_names import Clash
from codemods.analysis.toolkit import is_v3, legacy_name
from codemods.model.languages import is_header
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node, Reach
from codemods.syntax.cpp.includes import includes_of

from .corpus import Corpus


def _path(node: Node) -> str:
    return node if isinstance(node, str) else node.path


class NvtxHeaders:
    """The legacy header and NVTX3's cannot share a translation unit, in either order."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._own_clash = cache(self._find_clash)
        self._clashing_users = Reach(self._includers, self._bit_if_clashing)
        self.is_followed_by_legacy = cache(self._is_followed_by_legacy)

    @cached_property
    def _has_any_legacy(self) -> bool:
        sources = self._tree.shared(Corpus).holding(["oolsExt", "oolsext"])
        return any(legacy_name(i.path) for source in sources for i in includes_of(source))

    def has_legacy(self, files: int) -> bool:
        passing = self._graph.passing(files, "legacy", lambda node: legacy_name(_path(node)))
        return self._has_any_legacy and any(passing)

    def has_v3(self, files: int) -> bool:
        return any(self._graph.passing(files, "v3", lambda node: is_v3(_path(node))))

    def meets_legacy(self, source: Source) -> bool:
        return self._has_any_legacy and self.has_legacy(self._graph.same_unit_files(source))

    def can_add_v3(self, source: Source) -> bool:
        return not self.meets_legacy(source) and not self.clash(source)

    def can_add(self, source: Source, header: Source) -> bool:
        """Whether the NVTX header that a project's header brings, if any, fits the file."""
        graph = self._graph
        fresh = graph.reach(header) & ~graph.reach(source)
        if not self.has_legacy(graph.reach(header)):
            return not self.has_v3(fresh) or self.can_add_v3(source)
        return not self.has_v3(graph.same_unit_files(source) & ~graph.reach(header))

    def last_legacy_include(self, source: Source) -> int | None:
        """The end of the file's last include that may bring the legacy header."""
        edges = self._graph.edges(source) if self._has_any_legacy else ()
        ends = [i.directive.end for i, node in edges if self.has_legacy(self._graph.reach(node))]
        return max(ends, default=None)

    def _is_followed_by_legacy(self, header: Source) -> bool:
        """Whether a file that includes the header first brings the legacy header after it."""
        graph = self._graph
        if not (is_header(header.path) and self.meets_legacy(header)):
            return False
        own = graph.reach(header)
        for user in filter(None, map(self._tree.read, graph.users([header.path]))):
            edges = graph.edges(user) if user is not header else []
            reaching = (i for i, node in edges if graph.reach(node) & graph.bit(header))
            if not (first := next(reaching, None)):
                continue
            later = [graph.reach(node) & ~own for i, node in edges if i.start > first.start]
            is_there = self.has_legacy(graph.certain_before(user, first.start))
            if not is_there and any(map(self.has_legacy, later)):
                return not self.has_legacy(graph.certain_reach(header))
        return False

    def clash(self, source: Source) -> Clash | None:
        """A name that the system headers behind NVTX3 declare too, in a unit with this file."""
        users = self._graph.members(self._clashing_users(source)) if is_header(source.path) else ()
        found = (self._own_clash(each) for each in (source, *users) if isinstance(each, Source))
        return next(filter(None, found), None)

    def _includers(self, node: Node) -> list[Source]:
        return list(filter(None, map(self._tree.read, self._graph.includers(_path(node)))))

    def _bit_if_clashing(self, node: Node) -> int:
        return self._graph.bit(node) if isinstance(node, Source) and self._own_clash(node) else 0

    def _find_clash(self, source: Source) -> Clash | None:
        graph = self._graph
        clashes = () if self.has_v3(graph.reach(source)) else clashes_in(graph, source)
        return next(iter(clashes), None)
