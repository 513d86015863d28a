"""Tells the functions that may hold a range from device and `constexpr` functions."""

from functools import cache

from codemods.analysis.instrument.corpus import Corpus
from codemods.analysis.instrument.macros import CONSTANT, DEVICE, Macros
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import occurrences, statement_before
from codemods.syntax.cpp.scopes import Scope


class Hosts:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self._corpus = tree.shared(Corpus)
        self.is_host = cache(self._is_host)

    def _is_host(self, source: Source, function: Scope) -> bool:
        head = function.code[function.head_start : function.head_start + function.head.name_start]
        if source.derive(conditionals_of).is_dead(function.start):
            return False
        if self._macros.is_device_code(function) or self._macros.marks(head, CONSTANT):
            return False
        return not self._is_declared_for_device(source, function)

    def _is_declared_for_device(self, source: Source, function: Scope) -> bool:
        """A member's definition need not repeat the `__device__` of its declaration."""
        *owner, name = function.head.name or ("",)
        if not owner or not name.isidentifier():
            return False
        graph = self._graph
        holders = set(self._corpus.mentioning(name))
        for node in filter(holders.__contains__, self._corpus.mentioning(owner[-1])):
            # Few members are marked, and that shows without the file's scopes or its includes.
            leads = (node.text[max(0, at - 400) : at] for at in occurrences(node.text, name))
            is_marked = any(self._macros.marks(lead.rpartition(";\n")[2], DEVICE) for lead in leads)
            if not (is_marked and graph.reach(source) & graph.bit(node)):
                continue
            outline = graph.outline(node)
            declarations = [
                statement_before(outline.code, at)
                for at in occurrences(outline.code, name)
                if outline.at(at).head.name[-1:] == (owner[-1],)
                and outline.at(at).holds_declarations
            ]
            if declarations and all(self._macros.marks(d, r"\b__device__\b") for d in declarations):
                return True
        return False
