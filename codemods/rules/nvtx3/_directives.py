"""Writes the lines that take the place of a legacy include."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from codemods.analysis.nvtx.dialects import Dialects
from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.usage import Usage
from codemods.analysis.toolkit import ROCM_MACRO, tests_of, v3_twin
from codemods.build.files import BuildFiles
from codemods.model.change import Edit
from codemods.model.languages import CPP, MSBUILD
from codemods.model.regex import regex
from codemods.model.source import Source, as_source_text
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import Group, conditionals_of, wrap
from codemods.syntax.cpp.includes import Include, delete_includes, include_line
from codemods.syntax.cpp.nesting import outermost_scope

_MISSING = '#error "NVTX was not found: put the CUDA toolkit\'s include folder on the include path"'
_DEFINE_FOR_WINDOWS = "#ifndef {0}\n#define {0} /* NVTX3 includes windows.h. */\n#endif\n"
_FOR_WINDOWS_H = regex(r"#[ \t]*define[ \t]+(NOMINMAX|NOGDI|WIN32_LEAN_AND_MEAN)\b")
PATH_MAX = (
    "#ifdef __linux__\n#include <linux/limits.h> /* In strict C, NVTX3 lacks PATH_MAX. */\n#endif\n"
)
# It starts with a literal, which `re` finds many times sooner than a choice.
_MIN_OR_MAX = regex(r"::m(?:(?<=std::m)|(?<=>::m))(?:in|ax)\s*\(")
_KNOWS_WINDOWS = regex(r"Windows\.h|windows\.h|NOMINMAX")
_FOR_ROCM = regex(
    r"hipify_python|hipify_torch|version\.hip|ROCM_HOME|IS_HIP_EXTENSION|_(?:rocm|ROCM)\b"
)


def library_mode_line(reason: str) -> str:
    comment = (reason[0].upper() + reason[1:]).replace("*/", "* /")
    return f"#define NVTX_NO_IMPL /* {comment}. */\n"


class Directives:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(LikelyGraph)
        self._probes = tree.shared(Usage).probes

    def rewrite(
        self, source: Source, include: Include, moving: Sequence[Include], reason: str | None
    ) -> list[Edit]:
        """`moving` has the file's includes that migrate. A `reason` asks for library mode."""
        directive, indent = include.directive, source.indent_at(include.directive.start)
        implies = source.derive(conditionals_of).implies
        is_first = not any(
            i.start < include.start and implies(include.start, i.start) for i in moving
        )
        prelude = self._prelude(source, include, reason) if is_first else ""
        lines = "" if include.is_probe else self._lines(source, include)
        edits = [source.insert(directive.start, prelude.replace("\n", "\n" + indent))] * bool(
            prelude
        )
        if (
            "\n" not in lines
            and not prelude
            and (choice := _needless_choice(source, include, lines))
        ):
            return [source.edit(choice.start, choice.end, "#" + lines[1:].lstrip())]
        if "\n" not in lines:
            return [*edits, include.respell(source, v3_twin(include.path) or "")]
        return [
            *edits,
            source.edit(directive.start, directive.end, lines.replace("\n", "\n" + indent)),
        ]

    def _prelude(self, source: Source, include: Include, reason: str | None) -> str:
        if reason:
            directive = include.directive
            lead = source.text[directive.start : directive.argument - len(directive.keyword)]
            return lead + library_mode_line(reason).removeprefix("#")
        # What the file defines for its own windows.h would now come too late.
        later = _FOR_WINDOWS_H.findall(source.text, include.end)
        earlier = _FOR_WINDOWS_H.findall(source.text, 0, include.start)
        macros = dict.fromkeys([*later, *["NOMINMAX"] * self._needs_nominmax(source)])
        defines = (_DEFINE_FOR_WINDOWS.format(name) for name in macros if name not in earlier)
        return PATH_MAX * self._is_strict_c(source) + "".join(defines)

    def _is_strict_c(self, source: Source) -> bool:
        paths = self._graph.units_of(source.path) if source.path in self._tree.paths else []
        units = filter(
            None,
            (self._tree.read(path) for path in paths if not path.endswith((".cu", ".cc", ".cpp"))),
        )
        return any(map(self._tree.shared(Dialects).hides_posix, units))

    def _needs_nominmax(self, source: Source) -> bool:
        """The `min` and `max` macros of windows.h break the standard library's functions."""
        if not self._is_for_visual_studio or source.path not in self._tree.paths:
            return False
        units = filter(None, map(self._tree.read, self._graph.units_of(source.path)))
        reaches = self._graph.reaches_text
        return any(
            unit.language == CPP
            and reaches(unit, _MIN_OR_MAX)
            and not reaches(unit, _KNOWS_WINDOWS)
            for unit in units
        )

    @cached_property
    def _is_for_visual_studio(self) -> bool:
        projects = self._tree.find(["nvToolsExt"], [MSBUILD])
        everything = self._tree.shared(BuildFiles).of_language(MSBUILD) if projects else ()
        return bool(projects) and not any("NOMINMAX" in source.text for source in everything)

    def _lines(self, source: Source, include: Include) -> str:
        twin, directive = v3_twin(include.path) or "", include.directive
        new = (
            source.text[directive.start : include.start]
            + as_source_text(twin)
            + source.text[include.end : directive.end]
        )
        if self._probes:
            legacy = twin.replace("nvtx3/", "")
            first, second = (
                include_line(path, include.delimiter).replace("#include ", "__has_include(") + ")"
                for path in (twin, legacy)
            )
            fallback = include_line(legacy, include.delimiter)
            new = f"#if {first}\n{new}\n#elif {second}\n{fallback}\n#else\n{_MISSING}\n#endif"
        branches = source.derive(conditionals_of).around(include.start)
        if self._is_hipified and not re.search(ROCM_MACRO, tests_of(branches)):
            legacy = include_line(include.path, include.delimiter)
            new = f"#ifdef USE_ROCM\n{legacy}  // hipify knows only this name\n#else\n{new}\n#endif"
        return new

    @cached_property
    def _is_hipified(self) -> bool:
        """PyTorch's hipify maps the legacy header, but turns NVTX3's into a missing one."""
        builds = self._tree.shared(BuildFiles).holding("hipify", "CUDAExtension", "cpp_extension")
        own = (s for s in builds if b"torch" in s.lowered and not self._tree.submodule_of(s.path))
        return any(_FOR_ROCM.search(source.text) for source in own)

    def probe(self, source: Source, probe: Include) -> Edit:
        twin = v3_twin(probe.path) or ""
        if not self._probes:
            return probe.respell(source, twin)
        start = source.text.rindex("__has_include", 0, probe.start)
        end = source.text.index(")", probe.end) + 1
        old = source.text[start:end]
        new = old.replace(source.text[probe.start : probe.end], twin)
        return source.edit(start, end, f"({new} || {old})")

    def hoist(self, source: Source, moving: Sequence[Include]) -> list[Edit]:
        """All the nested includes move in one go, since they may empty a conditional together."""
        nested = [
            i for i in moving if not i.is_probe and outermost_scope(self._graph, source, i.start)
        ]
        return [*delete_includes(source, nested), *self._at_top(source, nested)]

    def _at_top(self, source: Source, includes: Sequence[Include]) -> Iterator[Edit]:
        for include in includes:
            scope = outermost_scope(self._graph, source, include.start)
            assert scope
            around = source.derive(conditionals_of).around(include.start)
            lines = wrap(
                self._lines(source, include), [b for b in around if not b.holds(scope.start)]
            )
            yield source.insert(source.line_start(scope.head_start), lines + "\n\n")


def _needless_choice(source: Source, include: Include, line: str) -> Group | None:
    """The `#if` around the include, if its only other branch is the very line that it becomes."""
    around = source.derive(conditionals_of).around(include.start)
    branches = around[-1].group.branches if around else []
    if not line or [bool(branch.condition) for branch in branches] != [True, False]:
        return None
    bodies = {"".join(source.text[b.directive.end : b.end].split()) for b in branches}
    old = source.text[include.directive.start : include.directive.end]
    return around[-1].group if bodies == {"".join(each.split()) for each in (old, line)} else None
