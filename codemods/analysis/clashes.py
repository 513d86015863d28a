"""Finds the names in a unit that NVTX3's inline code, or a header that it includes, has too."""

import re
from collections.abc import Iterator

from codemods.analysis.own_names import Clash, Declarations
from codemods.analysis.system_names import meant_by, names_of
from codemods.model.source import Source
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.lexer import code_of
lazy from codemods.analysis.expanded_names import Expansions

# nvcc includes these in every unit.
_IMPLICIT_IN_CUDA = ("limits.h", "stdlib.h", "string.h")


def clashes_in(graph: IncludeGraph, source: Source, among: int = -1) -> Iterator[Clash]:
    """The declarations, in a unit or its headers, that NVTX3's header would break.

    `among` is a mask of the files to look at.
    """
    present = headers_present(graph, source)

    def clashes_of(node: Node) -> list[Clash]:
        if isinstance(node, str):
            return []
        return node.derive(Declarations).beyond(graph, names_of(present))

    files = graph.reach(source) & among
    for node in graph.passing(files, (clashes_in, present), clashes_of):
        for clash in clashes_of(node):
            found = _once_expanded(graph, source, clash) if clash.macros else clash
            if found and _is_exposed(graph, source, found):
                yield found


def _once_expanded(graph: IncludeGraph, source: Source, clash: Clash) -> Clash | None:
    return graph.tree.shared(Expansions).clash(graph, source, clash)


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


def headers_present(graph: IncludeGraph, source: Source) -> frozenset[str]:
    """The system's headers that the unit has today, and so already gets along with."""

    def is_known(node: Node) -> object:
        return isinstance(node, str) and meant_by(node)

    included = graph.passing(graph.reach(source), meant_by, is_known)
    found = [header for node in included for header in meant_by(node)]
    return frozenset([*found, *_IMPLICIT_IN_CUDA * source.path.endswith(".cu")])
