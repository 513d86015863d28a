"""Makes sure that a file can use a name, by adding an include where it must."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, reduce
from operator import and_

from codemods.model.change import Edit
from codemods.model.languages import is_header
from codemods.model.prefixes import nearest
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.heads import CLASS
from codemods.syntax.cpp.includes import Include, include_line, includes_of
from codemods.syntax.cpp.lexer import code_of, directives_of, occurrences, skip_space, statements_of
from codemods.syntax.cpp.macros import macros_of
from codemods.syntax.cpp.nesting import nested_headers, outermost_scope

from .corpus import Corpus
from .macros import Macros
from .templates import guarded

# The headers that declare well-known names. The first is the one to add.
_RAFT_CUDA = ("raft/util/cudart_utils.hpp", "raft/util/cuda_utils.cuh", "raft/core/handle.hpp")
KNOWN_HEADERS = {
    "RAFT_CHECK_CUDA": _RAFT_CUDA,
    "RAFT_CUDA_TRY": _RAFT_CUDA,
    "C10_CUDA_KERNEL_LAUNCH_CHECK": ("c10/cuda/CUDAException.h", "ATen/cuda/CUDAContext.h"),
    "C10_CUDA_CHECK": ("c10/cuda/CUDAException.h", "ATen/cuda/CUDAContext.h"),
    "AT_CUDA_CHECK": ("ATen/cuda/Exceptions.h", "ATen/cuda/CUDAContext.h"),
    "nvtx::range": ("raft/core/nvtx.hpp", "raft/common/nvtx.hpp"),
    "support::NVTXScopedRange": ("tvm/support/cuda/nvtx.h",),
    "TVM_NVTX_FUNC_SCOPE": ("tvm/support/cuda/nvtx.h", "tvm/runtime/nvtx.h"),
    "nvtx3::scoped_range": ("nvtx3/nvtx3.hpp",),
    "nvtx3::scoped_range_in": ("nvtx3/nvtx3.hpp",),
    "NVTX3_FUNC_RANGE": ("nvtx3/nvtx3.hpp",),
    "NVTX3_FUNC_RANGE_IN": ("nvtx3/nvtx3.hpp",),
    "nvtxScopedRange": ("realm/nvtx.h",),
    "fprintf": ("stdio.h", "cstdio"),
}
_CLASS_KEY = r"\b(?:class|struct)\b[^;{}()]*\Z"
# By the character after the name.
_BEFORE_DEFINED_NAME = {
    "{": _CLASS_KEY,
    ":": _CLASS_KEY,
    "=": r"using\s+\Z",
    "(": r"(?:void|bool|int|cudaError(?:_t)?)\s+\Z",
}
# Headers that every CUDA build can find: those of C, C++, POSIX and the CUDA runtime.
_STANDARD = re.compile(
    r"[a-z_]+|(?:sys|nvtx3)/.*|(?:std\w+|assert|ctype|errno|float|inttypes|limits|math|signal|string"
    r"|time|unistd|cuda|cuda_runtime(?:_api)?)\.h"
)


class Providers:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self.definers = cache(self._definers)
        self.homes = cache(self._homes)
        self._common = cache(self._common_outside)
        self._certain: dict[object, int] = {}
        self._may_include = cache(self._can_include)

    def _definers(self, name: str) -> list[Source]:
        """The project's files that define a macro, a class or a function."""
        last = name.rpartition("::")[2]
        if last in self._macros.bodies:
            paths = dict.fromkeys(path for path, _ in self._macros.bodies[last])
            return [source for source in map(self._tree.read, paths) if source]
        is_library_macro = name.isupper() and name in KNOWN_HEADERS
        if is_library_macro or re.search(r"^fprintf$|^nvtx3::|nvtx::range$", name):
            return []
        holders = self._tree.shared(Corpus).holding([last])
        # Few files need lexing, as few look like a definition even with their comments.
        likely = (source for source in holders if _definitions(source.text, last))
        return [source for source in likely if _definitions(source.derive(code_of), last)]

    def _homes(self, source: Source, name: str) -> list[tuple[str, ...]]:
        """The namespaces that declare a function, in the file's reach if it is declared there."""
        graph, last = self._graph, name.rpartition("::")[2]
        definers = [] if last in self._macros.bodies else self.definers(name)
        reached = [each for each in definers if graph.bit(each) & graph.reach(source)]
        return [
            graph.outline(definer).at(offset).path
            for definer in reached or definers
            for offset in _definitions(definer.derive(code_of), last)
        ]

    def provide(
        self, source: Source, offset: int, name: str, users: Sequence[Source] = (), guard: str = ""
    ) -> list[Edit] | None:
        """The edits, if any, after which `name` is declared at `offset`. None if there are none."""
        graph, known = self._graph, _known(name)
        # Under a guard, an include that is itself conditional is most likely under the same one.
        files = graph.reach(source) if guard else self.certain_before(source, offset)
        definers = self.definers(name)
        if source in definers:
            first = next(occurrences(source.derive(code_of), name.rpartition("::")[2]), offset)
            return [] if first < offset else None
        if any(graph.bit(definer) & files for definer in definers) or self.reaches(files, known):
            return []
        if name != "fprintf" and self._is_used(source, offset, name, files):
            return []
        headers = {
            each.path: each
            for each in definers
            if is_header(each.path) and self._may_include(source, each)
        }
        if headers:
            header = headers[nearest(list(headers), source.path)[0]]
            return self.include(source, offset, guarded(self._spelling(source, header), guard))
        if known and not definers:
            return self.include(source, offset, guarded(include_line(known[0]), guard))
        # It comes from outside the project, through an include that all of its users have.
        common = self._common(tuple(users)) if users and not definers else 0
        return [] if common and common & files == common else None

    def certain_before(self, source: Source, offset: int) -> int:
        """The graph's answer, which changes only at an include or an `#if`."""
        passed = bisect_left(includes_of(source), offset, key=lambda include: include.start)
        key = source, passed, *source.derive(conditionals_of).around(offset)
        if key not in self._certain:
            self._certain[key] = self._graph.certain_before(source, offset)
        return self._certain[key]

    def reaches(self, files: int, headers: tuple[str, ...]) -> bool:
        def is_one(node: Node) -> bool:
            return (
                node in headers
                if isinstance(node, str)
                else node.path.endswith(tuple(h for h in headers if "/" in h))
            )

        return bool(headers and files & self._graph.where(headers, is_one))

    def _is_used(self, source: Source, offset: int, name: str, files: int) -> bool:
        """Code that compiles today shows that the name is declared."""

        def uses(node: Node, at: int | None = None) -> bool:
            if isinstance(node, str) or name not in node.text:
                return False
            conditionals, includes = node.derive(conditionals_of), includes_of(node)
            last_include = includes[-1].start if includes else 0
            return any(
                not conditionals.around(use)
                if at is None
                else conditionals.implies(at, use) and (use < at or last_include < at)
                for use in occurrences(node.derive(statements_of), name)
            )

        return uses(source, offset) or bool(files & self._graph.where(("uses", name), uses))

    def _common_outside(self, users: tuple[Source, ...]) -> int:
        common = reduce(and_, map(self._graph.reach, users))
        return common & self._graph.where(
            "outside", lambda node: isinstance(node, str) and not _STANDARD.fullmatch(node)
        )

    def _is_at_hand(self, source: Source, header: Source) -> bool:
        """Whether the header is part of the file's own program, and not of another in the tree."""
        folder = posixpath.dirname(header.path)
        if f"/{source.path}".startswith(posixpath.join("/", folder, "")):
            return True
        graph = self._graph
        beside = graph.reach(source) & graph.where(
            ("in", folder), lambda n: isinstance(n, Source) and posixpath.dirname(n.path) == folder
        )
        own = posixpath.dirname(source.path)
        return bool(beside) or own in map(posixpath.dirname, graph.includers(header.path))

    def _can_include(self, source: Source, header: Source) -> bool:
        """Whether the header is guarded, and has nothing that could clash or be missing."""
        if not self._is_at_hand(source, header):
            return False
        graph = self._graph
        is_guarded = "pragma once" in header.text or header.derive(conditionals_of).guard
        own = {macro.name for macro in source.derive(macros_of)}
        if not is_guarded or graph.reach(header) & graph.bit(source):
            return False
        if any(macro.name in own for macro in header.derive(macros_of)):
            return False
        rivals = {
            p for m in header.derive(macros_of) for p, _ in self._macros.bodies.get(m.name, ())
        }
        fresh = graph.reach(header) & ~graph.reach(source)
        for node in graph.members(graph.reach(source) & ~graph.reach(header)):
            if isinstance(node, Source) and node.path in rivals:
                return False
        return all(self._is_harmless(source, node) for node in graph.members(fresh))

    def _is_harmless(self, source: Source, node: Node) -> bool:
        if isinstance(node, str):
            return bool(_STANDARD.fullmatch(node)) or node.partition("/")[0] in source.text
        outline = self._graph.outline(node)
        for scope in outline.functions():
            assert scope.parent
            head = outline.code[scope.head_start : scope.start]
            is_shared = re.search(
                r"\b(?:inline|static|template|constexpr|[A-Z_]{2,})\b|__forceinline__", head
            )
            rival = rf"\w\s+{re.escape(scope.head.name[-1])}\s*\([^;]*\{{"
            if scope.parent.head.kind != CLASS and (not is_shared or re.search(rival, source.text)):
                return False
        return True

    def _spelling(self, source: Source, header: Source) -> str:
        """As the file's neighbours spell it, or else by a path from the file."""
        top = source.path.partition("/")[0] if "/" in source.path else ""
        for other, include in self._graph.include_sites(header):
            is_beside = posixpath.dirname(other.path) == posixpath.dirname(source.path)
            joined = posixpath.normpath(posixpath.join(posixpath.dirname(other.path), include.path))
            shares_path = (
                other.path.startswith(top) and joined != header.path and "/" in include.path
            )
            if is_beside or (shares_path and include.path.partition("/")[0] + "/" in source.text):
                return include_line(include.path, include.delimiter)
        return include_line(
            posixpath.relpath(f"/{header.path}", "/" + posixpath.dirname(source.path)), '"'
        )

    def include(self, source: Source, offset: int, lines: str) -> list[Edit] | None:
        """Add lines that start with an include, at the top level and before `offset`."""
        around = source.derive(conditionals_of).around
        first_code = skip_space(source.derive(statements_of), 0)
        includes = [i for i in includes_of(source) if i.start < offset and not around(i.start)]
        includes = [i for i in includes if i.start < first_code] or [
            i for i in includes if not outermost_scope(self._graph, source, i.start)
        ][:1]
        if (
            not includes
            and is_header(source.path)
            and source.path in nested_headers(self._graph, [source.path])
        ):
            return None
        if includes and "\n" not in lines:
            return [_among(source, includes, lines)]
        if includes:
            return [source.insert(includes[-1].directive.end, "\n" + lines)]
        ends = [
            d.end for d in source.derive(directives_of) if d.end < first_code and not around(d.end)
        ]
        if ends:
            return [source.insert(ends[-1], "\n\n" + lines)]
        # Below the file's opening comment, and above the comment of its first declaration.
        code = source.derive(code_of)
        gap = source.text.rfind("\n\n", 0, skip_space(code, 0))
        start = gap + 2 if gap >= 0 and code[gap] == "\n" else 0
        return [source.insert(start, lines + "\n\n")]

    def include_all(self, source: Source, offset: int, headers: list[str]) -> list[Edit]:
        """The includes of a user's template, but for those that the file reaches."""
        files = self.certain_before(source, offset)
        missing = [h for h in headers if not self.reaches(files, (h[1:-1], f"/{h[1:-1]}"))]
        missing = [h for h in missing if h[1:-1] not in {i.path for i in includes_of(source)}]
        lines = (include_line(header[1:-1], header[0]) for header in missing)
        return [edit for line in lines for edit in self.include(source, offset, line) or ()]


def _definitions(code: str, name: str) -> list[int]:
    found = []
    for at in occurrences(code, name):
        after = skip_space(code, at + len(name))
        before = _BEFORE_DEFINED_NAME.get(code[after : after + 1])
        if before and re.compile(before).search(code, max(0, at - 200), at):
            found.append(at)
    return found


def _among(source: Source, includes: list[Include], line: str) -> Edit:
    """In order among the includes of the same library, or else among the last of the same kind."""
    delimiter, path = line[len("#include ")], line[len("#include <") : -1]
    alike = [include for include in includes if include.delimiter == delimiter]
    if not alike:
        return source.insert(includes[-1].directive.end, "\n" + line)
    kin = [
        include
        for include in alike
        if "/" in path and include.path.partition("/")[0] == path.partition("/")[0]
    ]
    block = alike[-1:]
    for include in reversed(alike[:-1]):
        block = (
            [include, *block]
            if source.next_line(include.end) == source.line_start(block[0].start)
            else block
        )
    # A file's first include may have to stay first, as a precompiled header must.
    later = [i for i in kin or block if i.path > path and (kin or i is not includes[0])]
    if later:
        return source.insert(source.line_start(later[0].start), line + "\n")
    return source.insert((kin or block)[-1].directive.end, "\n" + line)


@cache
def _known(name: str) -> tuple[str, ...]:
    return next((h for known, h in KNOWN_HEADERS.items() if f"::{name}".endswith(f"::{known}")), ())


def name_in(template: str) -> str:
    """The macro, function or type that a statement starts with."""
    match = re.match(r"(?:(?:const|auto)\s+)*(?:::)?([A-Za-z_][\w:]*)", template)
    return match[1] if match else ""
