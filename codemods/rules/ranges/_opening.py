"""Picks the project's own range that compiles in a function, and the includes that it needs."""

import posixpath
import re
from functools import cache

from codemods.analysis.instrument.conditions import all_of
from codemods.analysis.instrument.corpus import Corpus
from codemods.analysis.instrument.definitions import is_defined_in_every_build
from codemods.analysis.instrument.guards import Guards
from codemods.analysis.instrument.macros import Macros
from codemods.analysis.instrument.providers import Providers, name_in
from codemods.analysis.instrument.range_idioms import Idiom, RangeIdioms
from codemods.analysis.instrument.surroundings import Surroundings
from codemods.analysis.instrument.templates import given_template
from codemods.analysis.instrument.visibility import Visibility
from codemods.model.change import Edit
from codemods.model.languages import is_header
from codemods.model.prefixes import shared_length
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.model.words import words_in
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import blank_opaque
from codemods.syntax.cpp.names import namespace_names
from codemods.syntax.cpp.scopes import Scope

from ._functions import Function

PLACEHOLDERS = ("name", "label", "qualified_name", "variable", "category", "color", "colour")
_NEEDS_NOTHING = regex(r"(?:const|variable|__\w+__)$|(?:nvtx3|raft|std)::")
_LIBRARY_NAMESPACES = {"support::NVTXScopedRange": "tvm", "nvtxScopedRange": "Realm"}


class Openings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._providers = tree.shared(Providers)
        self._corpus = tree.shared(Corpus)
        self._surroundings = tree.shared(Surroundings)
        self._idioms = tree.shared(RangeIdioms)
        self._home = cache(self._find_home)
        text = tree.options.range_template
        self.given = (
            None if text is None else given_template("--range-template", text, PLACEHOLDERS)
        )

    def choose(self, source: Source, function: Function) -> tuple[Idiom, list[Edit]] | None:
        scope = function.scope
        if self.given and (not function.is_c or self._is_for_c(name_in(self.given.statement))):
            idiom = Idiom(self.given.statement, name_in(self.given.statement))
            return idiom, self._providers.provide_for(source, scope.start, self.given)
        for idiom in self._idioms.ranked(posixpath.dirname(source.path)):
            if function.is_c and not self._is_for_c(idiom.name):
                continue
            spelled = self._spelled(idiom, scope)
            if spelled and self._fits(idiom, source, scope):
                guard = all_of([self._gpu_condition(source, function, idiom), idiom.guard])
                found = self._provide(source, scope.start, idiom, guard)
                if found is not None and (not found or self._is_linked(source, idiom)):
                    return spelled._replace(guard=guard), found
        return None

    def _is_linked(self, source: Source, idiom: Idiom) -> bool:
        """Whether a unit that is new to a guard's header is likely to link the guard's code.

        A guard that is compiled in one top-level folder may be missing from another's programs.
        """
        macros = self._tree.shared(Macros)
        homes = [
            constructor.source
            for name, constructors in self._tree.shared(Guards).constructors.items()
            if idiom.name.endswith(name) or idiom.name in macros.leading_to(rf"\b{name}\b")
            for constructor in constructors
            if not is_header(constructor.source.path)
        ]
        if not homes or is_header(source.path):
            return True
        tops = {
            posixpath.dirname(each.path).partition("/")[0]
            for each in (*homes, *self._idioms.users[idiom])
        }
        return posixpath.dirname(source.path).partition("/")[0] in tops

    def _is_for_c(self, name: str) -> bool:
        """C has no destructors, so only a macro with the `cleanup` attribute closes its range."""
        return name in self._tree.shared(Macros).leading_to(r"\b_*cleanup_*\b")

    def _gpu_condition(self, source: Source, function: Function, idiom: Idiom) -> str:
        """A function that also builds without CUDA needs a condition, unless the idiom does too."""
        if not function.gpu_condition:
            return ""
        files = self._tree.shared(Visibility).certain_before(source, function.scope.start)
        definers = self._providers.definers(idiom.name)
        reached = (d for d in definers if d is source or self._graph.bit(d) & files)
        is_everywhere = any(is_defined_in_every_build(each, idiom.name) for each in reached)
        return "" if is_everywhere else function.gpu_condition

    def _fits(self, idiom: Idiom, source: Source, function: Scope) -> bool:
        """Whether all else that the idiom names is known here, and what it declares is not."""
        if self._surroundings.needs_variable(idiom.name):
            return False
        if not self._surroundings.is_in_namespace(source, function, idiom.name):
            return False
        bodies = self._tree.shared(Macros).bodies
        for _, body in bodies.get(idiom.name, ()):
            declared = set(re.findall(r"[\w>][ \t]+([A-Za-z_]\w*)\s*[({]", body)) - bodies.keys()
            if declared and declared & words_in(function.code[function.head_start : function.end]):
                return False
        if not (names := _other_names(idiom)):
            return True
        files = self._tree.shared(Visibility).certain_before(source, function.start)
        for definer in self._providers.definers(idiom.name):
            files |= self._graph.certain_reach(definer) if is_header(definer.path) else 0
        return all(self._surroundings.declares(source, function, name, files) for name in names)

    def _provide(self, source: Source, offset: int, idiom: Idiom, guard: str) -> list[Edit] | None:
        users = self._idioms.users[idiom]
        if idiom.guard and source in users:
            return []
        return self._providers.provide(source, offset, idiom.name, users, guard)

    def _spelled(self, idiom: Idiom, function: Scope) -> Idiom | None:
        """The idiom with the qualifier that it needs in this function."""
        if (home := self._home(idiom.name)) is None:
            is_in_view = function.path[: len(idiom.namespace[:1])] == idiom.namespace[:1]
            return idiom if is_in_view else None
        name = "::".join((*home[shared_length(home, function.path) :], idiom.name))
        return idiom._replace(template=idiom.template.replace(idiom.name, name, 1))

    def _find_home(self, name: str) -> tuple[str, ...] | None:
        """The namespace in which the name, as it is written, is declared."""
        home: tuple[str, ...] | None = None
        if name in _LIBRARY_NAMESPACES:
            home = (_LIBRARY_NAMESPACES[name],)
        parts = tuple(name.split("::"))
        for definer in self._providers.definers(name) if not name.isupper() else ():
            for path, _ in namespace_names(self._graph.outline(definer)):
                home = path[: -len(parts)] if path[-len(parts) :] == parts else home
        if home is None and name == "NVTXScopedRange":
            new_users = self._corpus.holding(["support/cuda/nvtx.h"])
            is_moved = "tvm" in self._tree.options.families or new_users
            home = ("tvm", "support" if is_moved else "runtime")
        return home


@cache
def _other_names(idiom: Idiom) -> list[str]:
    rest = blank_opaque(idiom.template).replace(idiom.name, "", 1)
    return [n for n in re.findall(r"\b[A-Za-z_][\w:]*", rest) if not _NEEDS_NOTHING.match(n)]
