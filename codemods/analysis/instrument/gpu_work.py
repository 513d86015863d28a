"""Where code starts GPU work: a kernel launch, a Thrust algorithm or a device-wide CUB call."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from codemods.model.languages import is_header
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.launches import launches_of
from codemods.syntax.cpp.lexer import code_of, is_word_at, occurrences, statements_of, token_before

from .corpus import Corpus, offsets_of
from .macros import Macros

CHEVRONS = ["<<<", "<< <"]
GPU_NEEDLES = [*CHEVRONS, "thrust", "cub::", "cub;", "Launch"]
_ALGORITHMS = (
    r"adjacent_difference|(?:all|any|none)_of|binary_search|(?:lower|upper)_bound|equal(?:_range)?"
    r"|(?:uninitialized_)?(?:copy|fill)(?:_if|_n)?|count(?:_if)?|find(?:_if(?:_not)?)?"
    r"|for_each(?:_n)?|(?:gather|scatter)(?:_if)?|generate(?:_n)?|inner_product|is_sorted\w*"
    r"|(?:transform_)?(?:in|ex)clusive_scan\w*|m(?:in|ax|inmax)_element|merge(?:_by_key)?|mismatch"
    r"|(?:stable_)?(?:partition|sort)(?:_copy|_point|_by_key)?|reduce(?:_by_key|_into)?|sequence"
    r"|(?:remove|replace|reverse|shuffle)(?:_copy)?(?:_if)?|swap_ranges|tabulate"
    r"|set_(?:union|intersection|(?:symmetric_)?difference)(?:_by_key)?"
    r"|transform(?:_if|_reduce)?(?:_n)?|unique(?:_by_key)?(?:_copy|_count)?"
)
_THRUST_CALL = regex(
    rf"(?:{_ALGORITHMS})\s*(?:<[^;()]*>)?\s*\((?!\s*(?:thrust::)?(?:seq|host|(?:cpp|omp|tbb)::par)\s*,)"
)
# With a null pointer, CUB only says how much storage it needs.
_CUB_CALL = regex(r"Device\w+(?:<[^;()]*>)?::\w+\b(?!\s*\(\s*(?:nullptr|NULL)\s*,)")
_API_CALL = regex(
    r"Launch(?:(?:(?<=\bcudaLaunch)|(?<=\bcuLaunch))\w*Kernel\w*|(?<=\bcudaGraphLaunch)|(?<=\bcuGraphLaunch))\s*\("
)
_IN_MACRO = "|".join(
    [
        "<< ?<",
        f"thrust::{_THRUST_CALL.pattern}",
        f"cub::{_CUB_CALL.pattern}",
        _API_CALL.pattern,
    ]
)
# `using namespace thrust`, `using thrust::sort`, `namespace t = thrust` or `using R = cub::…`.
_IMPORT = regex(r"(?:using|namespace)\s+(?:namespace\s+|(\w+)\s*=\s*)?(?:::)?\Z")
_IMPORTED = [regex(r"thrust(?:::(\w+))?\s*;"), regex(r"cub(?:::(Device\w+))?\s*;")]
_ON_DEVICE = regex(r"device_(?:vector|ptr)\s*<[^;(){}]*?>[\s&]*(\w+)")
_CUDA_HEADER = regex(
    r"(?:^|/)(?:cuda\w*|cu(?:blas|dnn|fft|rand|solver|sparse)\w*|nccl|nvToolsExt\w*)\.h$"
    r"|^(?:thrust|cub|cuda|nvtx3|rmm|raft|c10/cuda|ATen/cuda)/|\.cuh$"
)


class _Import(NamedTuple):
    """A declaration after which Thrust or CUB can be called without its own qualifier."""

    offset: int
    library: str
    member: str  # empty for the whole namespace
    alias: str  # empty where the names stay as they are


class GpuWork:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._corpus = tree.shared(Corpus)
        self.launchers = tree.shared(Macros).leading_to(_IN_MACRO)
        self.sites = cache(self._sites)

    @cached_property
    def _importing_headers(self) -> list[Source]:
        holders = self._corpus.holding(["thrust", "cub::", "cub;"])
        return [s for s in holders if is_header(s.path) and s.derive(_imports)]

    @cached_property
    def sources(self) -> list[Source]:
        """The files that may start GPU work."""
        found = self._corpus.holding([*GPU_NEEDLES, *self.launchers])
        launching = set(self._corpus.holding([*CHEVRONS, *self.launchers]))
        users = self._graph.users(header.path for header in self._importing_headers)
        indirect = set(filter(None, map(self._tree.read, users)))
        likely = {s for s in found if s in launching or s.derive(_imports) or _has_library_call(s)}
        return sorted(likely | indirect, key=lambda source: source.path)

    def _sites(self, source: Source) -> list[int]:
        """The offsets of the work, outside macro definitions."""
        code = source.derive(statements_of)
        offsets = {launch.start for launch in source.derive(launches_of)}
        offsets.update(_library_calls(code), self._imported_calls(source))
        offsets.update(at for at, _ in offsets_of(code, self.launchers))
        return sorted(at for at in offsets if code[at] != " ")

    def _imported_calls(self, source: Source) -> Iterator[int]:
        graph, code = self._graph, source.derive(statements_of)
        for each in source.derive(_imports):
            scope = graph.outline(source).at(each.offset)
            end = scope.end if scope.function else len(code)
            yield from _calls_through(each, code, each.offset, end)
        for header in self._importing_headers:
            if header is not source and graph.reach(source) & graph.bit(header):
                for each in header.derive(_imports):
                    if not graph.outline(header).at(each.offset).function:
                        yield from _calls_through(each, code, 0, len(code))

    def sees_cuda(self, source: Source) -> bool:
        """Whether the file's compiler can be expected to find the toolkit's headers."""

        def is_from_toolkit(node: Node) -> object:
            return isinstance(node, str) and _CUDA_HEADER.search(node)

        if source.path.endswith((".cu", ".cuh")) or "__global__" in source.text:
            return True
        if re.search(r"<< ?<|cuda[A-Z]\w+ ?\(", source.derive(code_of)):
            return True
        return any(self._graph.passing(self._graph.reach(source), "toolkit", is_from_toolkit))


def _has_library_call(source: Source) -> bool:
    """A look at the raw text, which spares lexing a file that only uses Thrust's types."""
    return next(_library_calls(source.text), None) is not None


def _library_calls(code: str) -> Iterator[int]:
    # Patterns with a literal start are many times faster than one with alternatives.
    for prefix, call in (("thrust::", _THRUST_CALL), ("cub::", _CUB_CALL)):
        yield from (m.start() for m in re.finditer(prefix, code) if call.match(code, m.end()))
    names = (token_before(code, match.start())[1] for match in _API_CALL.finditer(code))
    yield from (start for start in names if not _follows_type(code, start))
    # Argument-dependent lookup finds Thrust from its own policies, vectors and pointers.
    for argument in ("thrust::device", "thrust::cuda::par", *set(_ON_DEVICE.findall(code))):
        for offset in occurrences(code, argument):
            bracket, position = token_before(code, offset)
            start = token_before(code, position)[1]
            if bracket == "(" and _THRUST_CALL.match(code, start) and _is_unqualified(code, start):
                yield start


def _follows_type(code: str, offset: int) -> bool:
    """Whether the name is being declared. A macro on the line above may be a whole statement."""
    before, position = token_before(code, offset)
    is_word = is_word_at(before, 0) and before not in ("return", "else", "do")
    return is_word and not (before.isupper() and "\n" in code[position:offset])


def _is_unqualified(code: str, offset: int) -> bool:
    is_member = token_before(code, offset)[0] in ("::", ".", "->")
    return not is_member and not _follows_type(code, offset)


def _imports(source: Source) -> list[_Import]:
    found = []
    for match in (m for pattern in _IMPORTED for m in pattern.finditer(source.text)):
        lead = _IMPORT.search(source.text, source.line_start(match.start()), match.start())
        is_work = not match[1] or match[0][0] == "c" or _THRUST_CALL.match(f"{match[1]}(")
        if lead and is_work and source.derive(code_of)[match.start()] != " ":
            library = "cub" if match[0][0] == "c" else "thrust"
            found.append(_Import(match.end(), library, match[1] or "", lead[1] or ""))
    return found


def _calls_through(imported: _Import, code: str, start: int, end: int) -> Iterator[int]:
    call = (_CUB_CALL if imported.library == "cub" else _THRUST_CALL).pattern
    if imported.alias:
        call = rf"{imported.alias}::" + (r"\w+" if imported.member else call)
    elif imported.member:
        call = rf"(?={imported.member}\b){call}"
    for match in re.compile(rf"\b{call}").finditer(code, start, end):
        if _is_unqualified(code, match.start()) and not _is_on_host(code, match):
            yield match.start()


def _is_on_host(code: str, call: re.Match[str]) -> bool:
    """Whether the first argument is a container that was declared as one of the host."""
    argument = re.compile(r"\s*(\w+)\.").match(code, call.end())
    if not argument:
        return False
    declared = re.findall(rf"(\w+)\s*<[^;(){{}}]*>[\s&]*{argument[1]}\b", code[: call.start()])
    return declared[-1:] in (["vector"], ["host_vector"], ["array"], ["list"])
