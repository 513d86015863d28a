"""Finds what keeps a unit from taking NVTX3's inline code, so that it must call the library."""

import re
from collections.abc import Collection
from functools import cache, cached_property

from codemods.analysis.clashes import clashes_in, headers_present
from codemods.analysis.nvtx.callers import Callers
from codemods.analysis.nvtx.dialects import Dialects
from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.names import API_FUNCTION, is_part_of_nvtx
from codemods.analysis.nvtx.search_paths import SearchPaths
from codemods.analysis.system_names import header_with, names_of
from codemods.build.conditions import Platform, platforms_of
from codemods.build.files import folder_of
from codemods.build.flow import Flow
from codemods.build.model import Item, Role
from codemods.build.targets import Targets
from codemods.build.unity import UnityBuilds
from codemods.model.languages import BUILD_LANGUAGES, CMAKE, CPP, is_unit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.comments import build_code_of
from codemods.syntax.cpp.lexer import code_of

_DEFINES_DISABLE = regex(r"define(?:01)?\s+NVTX_DISABLE\b")
# A project that tests it in this way means by it what NVTX3 does.
_HEEDS_DISABLE = regex(r"(?:ifn?def\s+|defined\W+)NVTX_DISABLE\b(?!\s*#\s*define\s+NVTX_DISABLE)")
_CMAKE_DEFINITIONS = regex(r"compile_definitions\s*\(([^)]*)")
# NVTX3 includes all of these. A namesake of one in the second group would break any C++ already.
_RARELY_INCLUDED = ("dlfcn.h", "fcntl.h", "pthread.h", "sched.h", "unistd.h")
_INCLUDED_BY_CPP = ("errno.h", "limits.h", "time.h", "wchar.h")
_FOR_OTHER_SYSTEM = regex(r"(?i)win(?:32|64|dows|\b)|msvc|mingw|/(?:sys|linux|asm)/")
_PLAIN_INLINE = regex(
    rf"(?m)inline(?:(?<=^inline)|(?<=^extern inline))\b[^;{{]*\{{[^}}]*{API_FUNCTION}"
)


class Hazards:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(LikelyGraph)
        self._in_unity_build = cache(self._in_joined)

    def in_unit(self, path: str) -> str | None:
        """Why the unit would break, or emit other ranges, with the header-only NVTX3."""
        unit = self._tree.read(path)
        if not unit or unit.language != CPP:
            return None
        if reason := self._in_code(unit):
            return reason
        groups = self._tree.shared(UnityBuilds).groups_with(path)
        if reason := next(filter(None, map(self._in_unity_build, groups)), None):
            return reason
        if name := self._defined_by_build(unit):
            return (
                f"NVTX3's inline code includes {header_with(name)}, which also has the name {name}"
            )
        if header := self._hiding_header(unit):
            return f"NVTX3's inline code would include {header} in place of the system's"
        if self._defines_disable and not self._graph.reaches_text(unit, _HEEDS_DISABLE):
            return "NVTX3's inline code emits nothing once NVTX_DISABLE is defined"
        if path.endswith(".c") and self._graph.reaches_text(unit, _PLAIN_INLINE):
            return "a C inline function may not call NVTX3's static ones"
        option = is_unit(path) and self._tree.shared(Dialects).option_against(unit)
        return f"NVTX3's inline code does not compile with {option}" if option else None

    def _in_code(self, unit: Source) -> str | None:
        callers = self._tree.shared(Callers)
        if self._reaches(unit, callers.defining):
            return "the project defines NVTX's functions itself"
        if self._reaches(unit, callers.declaring):
            return "the project declares NVTX's functions itself"
        if self._reaches(unit, callers.looking_up):
            return "dlsym does not find NVTX3's inline functions"
        if clash := next(clashes_in(self._graph, unit), None):
            return (
                f"NVTX3's inline code includes {clash.header}, which also has the name {clash.name}"
            )
        return None

    def _in_joined(self, paths: frozenset[str]) -> str | None:
        units = filter(None, map(self._tree.read, sorted(paths)))
        reason = next(filter(None, map(self._in_code, units)), None)
        return reason and f"{reason}, in a unity build"

    def _defined_by_build(self, unit: Source) -> str | None:
        may_reach = self._tree.shared(Targets).may_reach
        known = names_of(headers_present(self._graph, unit)) if self._definitions else set()
        new = (each for each in self._definitions if each[0] not in known)
        return next((name for name, item in new if may_reach(item, unit.path)), None)

    @cached_property
    def _definitions(self) -> list[tuple[str, Item]]:
        """The build's own macros that take a name of the system's."""
        flow = self._tree.shared(Flow)
        names = {name for file in flow.files.all for name in _defined_in(file)}
        return [
            (name, item)
            for name in sorted(filter(header_with, names))
            for item in flow.items_with(
                re.compile(rf"(?:-D|(?<![\w-])){name}\b"), flow.files.holding(name), Role.DEFINITION
            )
            if Platform.LINUX in platforms_of(item.conditions)
            if re.match(rf"(?:-D)?{name}\b", item.text)
        ]

    def _hiding_header(self, unit: Source) -> str | None:
        """A header of the project's that has a system header's name, and is on the search path."""
        names = _RARELY_INCLUDED + _INCLUDED_BY_CPP * unit.path.endswith(".c")
        for path in (path for name in names for path in self._tree.named(name)):
            header = self._tree.read(path)
            if not header or "include_next" in header.text or _FOR_OTHER_SYSTEM.search(path):
                continue
            items = self._tree.shared(SearchPaths).paths_to(folder_of(path))
            on_linux = (item for item in items if Platform.LINUX in platforms_of(item.conditions))
            if any(self._tree.shared(Targets).may_reach(item, unit.path) for item in on_linux):
                return path
        return None

    def _reaches(self, unit: Source, paths: Collection[str]) -> bool:
        files = filter(None, map(self._tree.read, paths))
        return any(self._graph.reach(unit) & self._graph.bit(file) for file in files)

    @cached_property
    def _defines_disable(self) -> bool:
        """The legacy header ignored this macro, so a project may use it in its own way."""
        for source in self._tree.find(["NVTX_DISABLE"], [CPP, *BUILD_LANGUAGES]):
            if source.language != CPP:
                if re.search(r"(?:\b|(?<=-D))NVTX_DISABLE\b", source.derive(build_code_of)):
                    return True
            elif not is_part_of_nvtx(source) and _DEFINES_DISABLE.search(source.derive(code_of)):
                return True
        return False


def _defined_in(build: Source) -> list[str]:
    """The names that may be definitions. CMake's need no `-D`."""
    names = re.findall(r"-D([a-z]\w*)", build.text)
    if build.language == CMAKE:
        lists = _CMAKE_DEFINITIONS.findall(build.text)
        names += re.findall(r"(?<![\w-])([a-z]\w*)=", " ".join(lists))
    return names
