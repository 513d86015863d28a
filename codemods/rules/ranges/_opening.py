"""Chooses the statement that opens a range in a function, and makes sure that it compiles."""

import re
from functools import cached_property

from codemods.model.change import Edit
from codemods.model.prefixes import shared_length
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.rules.instrument.corpus import Corpus
from codemods.rules.instrument.include_lines import add_include
from codemods.rules.instrument.providers import Providers, name_in
from codemods.rules.instrument.templates import given_template
from codemods.rules.nvtx3._toolkit import legacy_name
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.includes import includes_of
from codemods.syntax.cpp.names import namespace_names
from codemods.syntax.cpp.scopes import Scope

from ._idioms import OWN_CLASS, Idiom, Idioms

PLACEHOLDERS = ("name", "qualified_name", "variable", "category", "color", "colour")
_V3 = "nvtx3/nvToolsExt.h"
# Toolkits before 12.9 lack NVTX3's C++ header, so the default is built on its C API.
_OWN_DEFINITION = f"""#ifndef NVTX_FUNCTION_RANGE_DEFINED
#define NVTX_FUNCTION_RANGE_DEFINED
struct {OWN_CLASS} {{
  explicit {OWN_CLASS}(const char* name) {{ nvtxRangePushA(name); }}
  ~{OWN_CLASS}() {{ nvtxRangePop(); }}
}};
#endif"""
_LIBRARY_NAMESPACES = {"support::NVTXScopedRange": "tvm", "nvtxScopedRange": "Realm"}


class Openings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._providers = tree.shared(Providers)
        self._corpus = tree.shared(Corpus)
        self._idioms = tree.shared(Idioms)
        self.given, self._headers = None, list[str]()
        if (text := tree.options.range_template) is not None:
            self.given, self._headers = given_template("--range-template", text, PLACEHOLDERS)

    def choose(self, source: Source, function: Scope) -> tuple[Idiom, list[Edit]] | None:
        providers, offset = self._providers, function.start
        if self.given:
            name = name_in(self.given)
            includes = providers.include_all(source, offset, self._headers)
            return Idiom(self.given, name), includes or (
                name and providers.provide(source, offset, name)
            ) or []
        for idiom in self._idioms.ranked(source):
            spelled = self._spelled(idiom, source, function)
            found = spelled and self._provide(source, offset, idiom)
            if spelled and found is not None:
                return spelled, found
        found = self._provide_own(source, offset)
        return (
            None
            if found is None
            else (Idiom(f'{OWN_CLASS} {{variable}}("{{name}}");', OWN_CLASS), found)
        )

    def _provide(self, source: Source, offset: int, idiom: Idiom) -> list[Edit] | None:
        users = list(self._idioms.users[idiom])
        if idiom.guard and source in users:
            return []
        return self._providers.provide(source, offset, idiom.name, users, idiom.guard)

    def _spelled(self, idiom: Idiom, source: Source, function: Scope) -> Idiom | None:
        """The idiom with the qualifier that it needs in this function."""
        home: tuple[str, ...] | None = None
        if idiom.name in _LIBRARY_NAMESPACES:
            home = (_LIBRARY_NAMESPACES[idiom.name],)
        parts = tuple(idiom.name.split("::"))
        for definer in self._providers.definers(idiom.name) if not idiom.name.isupper() else ():
            for path, _ in namespace_names(self._graph.outline(definer)):
                home = path[: -len(parts)] if path[-len(parts) :] == parts else home
        if home is None and idiom.name == "NVTXScopedRange":
            new_users = self._corpus.holding(["support/cuda/nvtx.h"])
            is_moved = "tvm" in self._tree.options.families or new_users
            home = ("tvm", "support" if is_moved else "runtime")
        if home is None:
            return (
                idiom if function.path[: len(idiom.namespace[:1])] == idiom.namespace[:1] else None
            )
        shared = shared_length(home, function.path)
        name = "::".join((*home[shared:], *parts))
        return idiom._replace(template=idiom.template.replace(idiom.name, name, 1))

    @cached_property
    def _has_legacy(self) -> bool:
        """Whether legacy includes are here to stay. v2 and v3 cannot share a translation unit."""
        sources = self._corpus.holding(["oolsExt", "oolsext"])
        return any(legacy_name(i.path) for source in sources for i in includes_of(source))

    def _provide_own(self, source: Source, offset: int) -> list[Edit] | None:
        graph = self._graph
        files = self._providers.certain_before(source, offset)
        definers = self._providers.definers(OWN_CLASS)
        if source in definers or any(graph.bit(definer) & files for definer in definers):
            return []

        def is_legacy(node: Node) -> object:
            return legacy_name(node if isinstance(node, str) else node.path)

        if self._has_legacy and graph.company(source) & graph.where("legacy", is_legacy):
            # The file can make do with the legacy header only if it is sure to have it already.
            first = [
                i
                for i in includes_of(source)
                if not source.derive(conditionals_of).around(i.start) and i.start < offset
            ]
            early = graph.certain_before(source, first[-1].end + 1) if first else 0
            is_at_top = first and not re.search(
                r"[{;]", graph.outline(source).code[: first[-1].start]
            )
            if not (is_at_top and early & graph.where("legacy", is_legacy)):
                return None
            return [source.insert(first[-1].directive.end, "\n\n" + _OWN_DEFINITION)]
        has_header = any(
            i.path == _V3
            and i.start < offset
            and not source.derive(conditionals_of).around(i.start)
            for i in includes_of(source)
        )
        return add_include(
            graph,
            source,
            offset,
            ("" if has_header else f"#include <{_V3}>\n") + "\n" + _OWN_DEFINITION,
        )
