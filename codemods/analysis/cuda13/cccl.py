"""Which units include Thrust, CUB or libcu++, and which parts of a build compile them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from codemods.analysis.toolkit import is_taken, tested_macro
from codemods.build.flow import Flow
from codemods.build.model import Item, Statement, Word
from codemods.build.targets import Targets
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP, MAKE, SHELL, is_unit
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.includes import Include, probes_of

from .search import CCCL_HEADER, CCCL_NEEDLES
from .uses import Uses

_MAX_MAKEFILES = 20
_NAMES_HEADER = regex(r"define\s+\w+\s+<")
_NVCC = regex(r"(?i)(?:.*/)?nvcc(?:\.exe)?|\x01\w*(?:nvcc|cudacxx)\x02")


class Site(NamedTuple):
    source: Source
    offset: int


class Cccl:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._uses = tree.shared(Uses)
        self._flow = tree.shared(Flow)
        self._targets = tree.shared(Targets)
        self.runs_nvcc = cache(self._runs_nvcc)

    @cached_property
    def _sites(self) -> list[Site]:
        graph, vendored = self._uses.graph, self._uses.vendored
        return [
            Site(source, include.start)
            for source in self._uses.tree.find(CCCL_NEEDLES, [CPP])
            if not vendored.holds(source.path)
            for include, target in _includes_and_probes(graph, source)
            if CCCL_HEADER.match(include.path)
            and (isinstance(target, str) or vendored.holds(target.path))
            and not vendored.serves(source, include.path.partition("/")[0])
        ]

    @cached_property
    def units(self) -> dict[str, Site]:
        """Each with its own include that leads there."""
        return self._units(is_host=False)

    @cached_property
    def host_units(self) -> dict[str, Site]:
        """Those that are no .cu files, and include it even without nvcc."""
        return {p: site for p, site in self._units(is_host=True).items() if not p.endswith(".cu")}

    def _units(self, is_host: bool) -> dict[str, Site]:
        found: dict[str, Site] = {}
        pending = self._sites[::-1]
        while pending:
            source, offset = site = pending.pop()
            if source.path in found or not self._uses.may_be_compiled(source, offset):
                continue
            if is_host and _needs_nvcc(site):
                continue
            found[source.path] = site
            if not is_unit(source.path):
                pending += [Site(s, i.start) for s, i in self._uses.graph.include_sites(source)]
        return {p: s for p, s in found.items() if is_unit(p) and not self._tree.submodule_of(p)}

    def compiled_with(self, item: Item) -> list[str]:
        """The units that the item may apply to."""
        source = self._tree.read(item.word.source.path) or item.word.source
        if self._is_too_large(source):
            return self.below(self._flow.files.folders(source))
        reach = self._targets.reach(item)
        return sorted({*(self.units.keys() & reach.files), *self.below(reach.guessed_folders)})

    def _is_too_large(self, source: Source) -> bool:
        """Makefiles that many folders share take minutes to follow, so their folders stand in."""
        if source.language in (MAKE, SHELL):
            return self._has_large_make_build
        return self._has_large_make_build and "" in self._flow.files.folders(source)

    @cached_property
    def _has_large_make_build(self) -> bool:
        files = self._flow.files
        return any(len(list(files.related(s))) > _MAX_MAKEFILES for s in files.of_language(MAKE))

    def below(self, folders: Iterable[str]) -> list[str]:
        return [path for folder in folders for path in self._below.get(folder, ())]

    def _runs_nvcc(self, statement: Statement) -> bool:
        return any(nvcc_words(self._flow, statement.words))

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = {}
        for path in self.units:
            for folder in folders_of(path):
                below.setdefault(folder, []).append(path)
        return below


def _includes_and_probes(graph: IncludeGraph, source: Source) -> list[tuple[Include, Node]]:
    """A `__has_include` that fails would turn code off in silence, so it counts as well."""
    is_probed = "__has_include" in source.text or _NAMES_HEADER.search(source.text)
    probes = source.derive(probes_of) if is_probed else []
    return [*graph.edges(source), *((each, graph.target(source, each)) for each in probes)]


def nvcc_words(flow: Flow, words: list[Word]) -> Iterator[Word]:
    """Those that may stand for nvcc."""
    return (w for w in words if any(map(_NVCC.fullmatch, (w.text, *flow.values(w)))))


def _needs_nvcc(site: Site) -> bool:
    def judge(test: str) -> bool | None:
        return (
            False if re.match(r"__CUDACC|__NVCC|__CUDA_ARCH", tested_macro(test) or test) else None
        )

    try:
        return is_taken(site.source.derive(conditionals_of).around(site.offset), judge) is False
    except Unreadable:
        return False
