"""Report code that TVM's new header would break.

The new header includes NVTX3 where the old one included nothing. A unit then fails to compile if it
also has the legacy header or its own prototypes, or takes a name from a system header that NVTX3
includes. The finding holds back the move.

Example:

    main.cc:3:13: tvm-hazard: TVM's new header includes NVTX3, and so unistd.h, which also
      declares sync; rename this
      | static bool sync = true;
"""

from collections import defaultdict
from collections.abc import Iterator

from codemods.analysis.clashes import clashes_in
from codemods.analysis.moves.table import key_of
from codemods.analysis.tvm.checkout import Checkout
from codemods.analysis.tvm.migration import migrated_files
from codemods.model.change import Finding
from codemods.model.languages import CPP, is_header
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node
lazy from codemods.analysis.nvtx.callers import Callers
lazy from codemods.analysis.nvtx.includes import Includes, Kind

_BRINGS = "TVM's new header includes NVTX3"


def check(tree: Tree) -> Iterator[Finding]:
    graph, forks = tree.shared(IncludeGraph), tuple(tree.shared(Checkout).forks)
    migrated = migrated_files(tree)
    # TVM's own files are known to get along with its header, so only the changed ones are read.
    headers = [path for path in migrated if is_header(path) and not path.startswith(forks)]
    units = (tree.read(path) for path in sorted({*migrated, *graph.users(headers)}))
    blocked: dict[tuple[Source, int, str], int] = defaultdict(int)
    for unit in (each for each in units if each and each.language == CPP):
        for hazard in _hazards(tree, unit, forks):
            blocked[hazard] |= graph.reach(unit)
    for (source, offset, message), files in blocked.items():
        paths = {node.path for node in graph.members(files) if isinstance(node, Source)}
        yield source.finding(offset, message, map(key_of, sorted(paths & migrated)))


def _hazards(tree: Tree, unit: Source, forks: tuple[str, ...]) -> Iterator[tuple[Source, int, str]]:
    graph = tree.shared(IncludeGraph)

    def is_own(file: Node) -> bool:
        path = file if isinstance(file, str) else file.path
        return not (path.startswith(forks) or "include/tvm/" in path)

    files = graph.subset(graph.reach(unit), (_hazards, forks), is_own) | graph.bit(unit)
    for clash in clashes_in(graph, unit, files):
        message = f"{_BRINGS}, and so {clash.header}, which also declares {clash.name}; rename this"
        yield clash.source, clash.offset, message
    for file in graph.passing(files, _names_nvtx, _names_nvtx):
        assert isinstance(file, Source)
        yield from _own_nvtx(tree, file)


def _names_nvtx(file: Node) -> bool:
    return isinstance(file, Source) and ("nvtxRange" in file.text or "nvToolsExt" in file.text)


def _own_nvtx(tree: Tree, file: Source) -> Iterator[tuple[Source, int, str]]:
    if file.path in tree.shared(Callers).declaring:
        message = (
            f"{_BRINGS}, whose functions are static; include nvtx3/nvToolsExt.h for this prototype"
        )
        yield file, max(file.text.find("nvtxRange"), 0), message
    migrates = "nvtx3" in tree.options.families
    for legacy in tree.shared(Includes).in_file(file):
        is_v2 = legacy.kind is Kind.LIVE_FALLBACK or (legacy.kind is Kind.PLAIN and not migrates)
        if is_v2 or (legacy.kind is Kind.VENDORED and legacy.copy and legacy.copy.needs_library):
            message = (
                f"{_BRINGS}, which cannot share a unit with this; always include it from nvtx3/"
            )
            yield file, legacy.include.start, message
