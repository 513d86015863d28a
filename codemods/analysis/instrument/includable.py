"""Whether a file can take on one more of the project's headers, and still compile."""

import posixpath
import re

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS
from codemods.syntax.cpp.macros import macros_of

from .macros import Macros

# Headers that every CUDA build can find: those of C, C++, POSIX and the CUDA runtime.
STANDARD = regex(
    r"[a-z_]+|(?:sys|nvtx3)/.*|(?:std\w+|assert|ctype|errno|float|inttypes|limits|math|signal|string"
    r"|time|unistd|cuda|cuda_runtime(?:_api)?)\.h"
)


def _is_at_hand(graph: IncludeGraph, source: Source, header: Source) -> bool:
    """Whether the header is part of the file's own program, and not of another in the tree."""
    folder = posixpath.dirname(header.path)
    if f"/{source.path}".startswith(posixpath.join("/", folder, "")):
        return True
    beside = graph.passing(
        graph.reach(source),
        ("in", folder),
        lambda n: isinstance(n, Source) and posixpath.dirname(n.path) == folder,
    )
    own = posixpath.dirname(source.path)
    return any(beside) or own in map(posixpath.dirname, graph.includers(header.path))


def can_include(graph: IncludeGraph, source: Source, header: Source) -> bool:
    """Whether the header is guarded, and has nothing that could clash or be missing."""
    if not _is_at_hand(graph, source, header):
        return False
    is_guarded = "pragma once" in header.text or header.derive(conditionals_of).guard
    own = {macro.name for macro in source.derive(macros_of)}
    if not is_guarded or graph.reach(header) & graph.bit(source):
        return False
    if any(macro.name in own for macro in header.derive(macros_of)):
        return False
    macros = graph.tree.shared(Macros)
    redefiners = {p for m in header.derive(macros_of) for p, _ in macros.bodies.get(m.name, ())}
    fresh = graph.reach(header) & ~graph.reach(source)
    for node in graph.members(graph.reach(source) & ~graph.reach(header)):
        if isinstance(node, Source) and node.path in redefiners:
            return False
    nodes = list(graph.members(fresh))
    libraries = (node for node in nodes if isinstance(node, str))
    if not all(_is_found(source, each) for each in libraries) and not _is_used_beside(
        graph, source, header
    ):
        return False
    return all(_is_harmless(graph, source, node) for node in nodes if isinstance(node, Source))


def _is_found(source: Source, spelled: str) -> bool:
    return bool(STANDARD.fullmatch(spelled)) or spelled.partition("/")[0] in source.text


def _is_used_beside(graph: IncludeGraph, source: Source, header: Source) -> bool:
    """Whether a file of the same kind and folder has the header, and so the libraries it needs."""
    kind = posixpath.dirname(source.path), posixpath.splitext(source.path)[1]
    users = graph.users([header.path])
    return any((posixpath.dirname(path), posixpath.splitext(path)[1]) == kind for path in users)


def _is_harmless(graph: IncludeGraph, source: Source, node: Source) -> bool:
    """Whether none of the header's functions would be defined twice."""
    outline = graph.outline(node)
    for scope in outline.functions():
        assert scope.parent
        head = outline.code[scope.head_start : scope.start]
        is_shared = re.search(
            r"\b(?:inline|static|template|constexpr|[A-Z_]{2,})\b|__forceinline__", head
        )
        name = scope.head.name[-1]
        is_redefined = name in source.text and re.search(
            rf"\w\s+{re.escape(name)}\s*\([^;]*\{{", source.text
        )
        if scope.parent.head.kind != CLASS and (not is_shared or is_redefined):
            return False
    return True
