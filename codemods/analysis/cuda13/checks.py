"""Says whether a project's check of an error can be repeated without anyone noticing."""

import re
from functools import cache

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import closing, code_of

from .guards import Guards

_STOPS = regex(r"(?i)\b(?:\w*(?:exit|abort|throw|terminate|fatal)\w*|assert)\b")
_NAMED_AS_CHECK = regex(r"(?i)check|safe|assert|try|err")
_DECLARES = regex(r"\s*(?:const\s+)?\w+\s+\w+\s*=")
_MAX_DEPTH = 2


class Checks:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._guards = tree.shared(Guards)
        self.stops = cache(self._stops)

    def _stops(self, source: Source, name: str) -> bool:
        """One that only logs would log twice. One from outside the project is judged by name."""
        macros = [macro.body for _, macro in self._guards.definitions(source, name)]
        if any(map(_DECLARES.match, macros)):
            return False  # It can stand only once in a scope.
        if not self._bodies(source, name):
            return bool(_NAMED_AS_CHECK.search(name))
        return any(re.search(r"\breturn\b", body) for body in macros) or self._ends(source, name, 0)

    def _ends(self, source: Source, name: str, depth: int) -> bool:
        text = " ".join(self._bodies(source, name))
        called = set(re.findall(r"(\w+)\s*\(", text)) - {"if", "while", "for", "switch"}
        return bool(_STOPS.search(text)) or (
            depth < _MAX_DEPTH and any(self._ends(source, each, depth + 1) for each in called)
        )

    def _bodies(self, source: Source, name: str) -> list[str]:
        head = re.compile(rf"\b{name}\s*\([^;{{}}()]*\)\s*\{{")
        files = self._graph.passing(
            self._graph.reach(source), head, lambda n: isinstance(n, Source) and head.search(n.text)
        )
        codes = (file.derive(code_of) for file in files if isinstance(file, Source))
        functions = [c[m.end() : closing(c, m.end() - 1)] for c in codes for m in head.finditer(c)]
        return functions + [macro.body for _, macro in self._guards.definitions(source, name)]
