"""Picks the functions that should have a range."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.instrument.conditions import all_of, condition_of, gpu_branches
from codemods.analysis.instrument.corpus import Corpus, if_readable
from codemods.analysis.instrument.gpu_work import GpuWork
from codemods.analysis.instrument.macros import DEVICE, Macros
from codemods.model.regex import regex
from codemods.model.source import Source, as_display_text
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS, FUNCTION, is_lambda
from codemods.syntax.cpp.lexer import closing
from codemods.syntax.cpp.scopes import Scope

from ._hosts import Hosts
from ._wrappers import Work, fold_wrappers

_LAMBDA_NAME = regex(r"(\w+)\s*=\s*\[")
_POINTER_RESULT = regex(r"[^=]*?\(\s*[*&]\s*(?:\w+::)*(\w+)\s*\(")


class Function(NamedTuple):
    scope: Scope
    name: str
    is_c: bool  # whether a C compiler may see it
    gpu_condition: str  # what all of its GPU work stands under, where the function does not

    @property
    def offset(self) -> int:
        return self.scope.head_start + self.scope.head.name_start

    @property
    def body(self) -> str:
        """The code of the body. Of one that another `#if` branch opens too, its first lines."""
        scope = self.scope
        end = scope.end if scope.end > scope.start else scope.code.find(";", scope.start) + 1
        return scope.code[scope.start : end]

    @property
    def owners(self) -> tuple[str, ...]:
        """The namespaces and classes around the name."""
        return self.scope.path[:-1] if self.scope.head.kind == FUNCTION else self.scope.path

    @property
    def label(self) -> str:
        """The name with its class, as in `Pyramid::build`."""
        classes = (each.head.name for each in self.scope.chain() if each.head.kind == CLASS)
        owner = self.scope.head.name[:-1] or next(classes, ())
        return "::".join(filter(None, (*owner[-1:], self.name)))


class Functions:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self._hosts = tree.shared(Hosts)
        self._gpu_work = tree.shared(GpuWork)
        self._corpus = tree.shared(Corpus)
        self._wanted = tree.options.range_functions
        self._work: Work = defaultdict(dict)
        if self._wanted:
            sources = self._corpus.to_edit(["{"])
        else:
            for source in self._gpu_work.sources:
                self._work[source] = dict(if_readable(self._own_work, source))
            fold_wrappers(tree, self._work)
            sources = self._corpus.without_links(sorted(self._work, key=lambda source: source.path))
        self.sources = [source for source in sources if not source.path.endswith(".m")]

    def _own_work(self, source: Source) -> Iterator[tuple[Scope, list[int]]]:
        """The host functions that start GPU work themselves, with its offsets."""
        found = defaultdict(list)
        for offset in self._host_sites(source):
            if body := _body_around(self._graph.outline(source).at(offset)):
                found[body].append(offset)
        return (each for each in found.items() if self._hosts.is_host(source, each[0]))

    def _host_sites(self, source: Source) -> Iterator[int]:
        is_dead = source.derive(conditionals_of).is_dead
        for offset in self._gpu_work.sites(source):
            scope = self._graph.outline(source).at(offset)
            if not is_dead(offset) and not self._macros.is_device_code(scope):
                yield offset

    def in_file(self, source: Source) -> list[Function]:
        outline = self._graph.outline(source)
        if self._wanted:
            names = ((f, as_display_text("::".join(f.path))) for f in outline.functions())
            scopes = [scope for scope, name in names if re.search(self._wanted, name)]
            scopes = [scope for scope in scopes if self._hosts.is_host(source, scope)]
            work = {scope: list[int]() for scope in scopes if scope.end > scope.start}
        else:
            work = self._work[source]
        # Where the branches of an `#if` each open the body, each needs the range.
        bodies = [
            (twin, offsets)
            for scope, offsets in work.items()
            for twin in (scope, *scope.twins)
            if twin is scope or (twin.head.kind == FUNCTION and self._hosts.is_host(source, twin))
        ]
        return [
            Function(
                scope,
                _name(source, scope),
                self._is_c(source, scope),
                _gpu_condition(source, scope, at),
            )
            for scope, at in sorted(bodies, key=lambda each: each[0].start)
        ]

    def left_out(self, source: Source) -> dict[int, str]:
        """The code outside any function's body that starts GPU work, by its offset."""
        outline, found = self._graph.outline(source), dict[int, str]()
        device_macros = self._macros.leading_to(DEVICE) - self._macros.leading_to("<< ?<")
        for offset in () if self._wanted else self._host_sites(source):
            scope = outline.at(offset)
            if _body_around(scope):
                continue
            blocks = [each for each in scope.chain() if not each.holds_declarations]
            start = blocks[-1].head_start if blocks else offset
            end = blocks[-1].end if blocks else closing(outline.code, offset)
            if re.compile(r"\w*").findall(outline.code, offset, end)[0] not in device_macros:
                found[start] = outline.code[start:end]
        return found

    def _is_c(self, source: Source, scope: Scope) -> bool:
        if not source.path.endswith(".h"):
            return source.path.endswith(".c")
        around = source.derive(conditionals_of).around(scope.start)
        if len(scope.path) > 1 or any(re.search("cplusplus|CUDACC", b.condition) for b in around):
            return False
        if re.search("::|<< ?<", scope.code[scope.start : scope.end]):
            return False
        has_c = any(path.endswith(".c") for path in self._corpus.paths)
        return has_c and any(path.endswith(".c") for path in self._graph.users([source.path]))


def _body_around(scope: Scope) -> Scope | None:
    """The function that holds the scope, or the named lambda outside any function."""
    if function := scope.function:
        return function
    for each in reversed(scope.chain()):
        head = each.code[each.head_start : each.start]
        is_named_lambda = is_lambda(head) and _LAMBDA_NAME.search(head) and "constexpr" not in head
        if not each.holds_declarations and (is_named_lambda or _POINTER_RESULT.match(head)):
            return each
    return None


def _gpu_condition(source: Source, scope: Scope, offsets: list[int]) -> str:
    chains = [gpu_branches(source, offset) for offset in offsets]
    inner = [[condition_of(b) for b in chain if b.group.start > scope.start] for chain in chains]
    return all_of(each for first in inner[:1] for each in first if all(each in c for c in inner))


def _name(source: Source, function: Scope) -> str:
    """A function's own name. A macro such as `TEST(a, b)` gives its arguments."""
    head, start = function.head, function.head_start
    if head.kind != FUNCTION:
        text = function.code[start : function.start]
        match = _LAMBDA_NAME.search(text) or _POINTER_RESULT.match(text)
        return match[1] if match else ""
    opening = start + head.parameters
    if len(head.name) == 1 and re.fullmatch(r"[A-Z_]*TEST[A-Z_]*", head.name[0]):
        return ".".join(re.findall(r"\w+", source.text[opening : closing(function.code, opening)]))
    if head.name[-1].startswith("operator"):
        text = source.text[start + head.name_start : opening]
        return " ".join(text[text.rfind("operator") :].split())
    return head.name[-1].replace(" ", "")
