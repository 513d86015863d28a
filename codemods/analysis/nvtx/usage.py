"""What each unit of the project needs from the linker once it is migrated."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from codemods.analysis.nvtx.callers import Callers
from codemods.analysis.nvtx.embedded import embedded_includes
from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.hazards import Hazards
from codemods.analysis.nvtx.hoisting import can_hoist
from codemods.analysis.nvtx.includes import Includes, Kind, LegacyInclude
from codemods.analysis.nvtx.mentions import Mention, Mentions
from codemods.analysis.nvtx.names import Form, names_legacy
from codemods.analysis.nvtx.submodules import Submodules
from codemods.build.files import BuildFiles, folder_of
from codemods.build.flow import Flow
from codemods.build.model import Item, Role
from codemods.build.targets import Targets
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP, is_header, is_unit, language_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.graph import Node
from codemods.syntax.cpp.nesting import nested_headers, outermost_scope

_FORCES_HEADER = regex(r"-include(?<!^-include)[ =]\S+\.\w*h|precompile_headers", re.M)
_IN_NAMESPACE = "NVTX3's inline code does not compile inside a namespace"


class Want(Enum):
    NOTHING = auto()  # It takes NVTX3 already, through a fallback.
    DL = auto()
    LEGACY_WHERE_PRESENT = auto()
    LIBRARY = auto()


class Usage:
    """An origin is a file that names the legacy header. A unit may have several."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(LikelyGraph)
        self._includes = tree.shared(Includes)
        self._submodules = tree.shared(Submodules)
        self.probes = tree.options.nvtx3_include == "probe" and not self._includes.drops_fallbacks

    @cached_property
    def includes(self) -> dict[str, list[LegacyInclude]]:
        """By origin. A submodule's file counts only if the project compiles it."""
        return {p: i for p, i in self._includes.by_path.items() if self._submodules.is_used(p)}

    @cached_property
    def forced(self) -> list[Mention]:
        """The words by which the build itself makes its units include the legacy header."""
        flow, found = self._tree.shared(Flow), []
        for source in self._tree.shared(Mentions).build_files:
            if re.search(r"nvToolsExt\w*\.h", source.text):
                found += [
                    m for m in guarded(Mentions.in_build_file)(source) if isinstance(m, Mention)
                ]
        roles = (Role.FORCED_INCLUDE, Role.DEFINITION)
        # A bare name in a table of Python's may only be probed for.
        headers = (
            m
            for m in found
            if m.form is Form.HEADER and (m.word.source.language != CPP or m.word.text[0] == "-")
        )
        return [m for m in headers if any(item.role in roles for item in flow.uses(m.word))]

    def units_forced_by(self, mention: Mention) -> list[str]:
        items = self._tree.shared(Flow).uses(mention.word)
        reaches = [self._tree.shared(Targets).reach(item) for item in items]
        units = self._tree.shared(Callers).without_header
        return [u for u in units if any(reach.covers(u) is not False for reach in reaches)]

    @cached_property
    def origins(self) -> dict[str, set[str]]:
        """By unit: the files whose edit moves it to NVTX3."""
        origins: dict[str, set[str]] = defaultdict(set)
        # Headers come first, since the pass that finds their users serves for the units too.
        for path, includes in sorted(self.includes.items(), key=lambda each: is_unit(each[0])):
            if any(each.kind is Kind.PLAIN for each in includes) or self._includes.drops_fallbacks:
                for unit in self._units_of(path):
                    origins[unit].add(path)
        for source in self._tree.shared(Mentions).build_files:
            for unit in self._units_of(source.path) if any(embedded_includes(source)) else ():
                origins[unit].add(source.path)
        for mention in self.forced:
            for unit in self.units_forced_by(mention):
                origins[unit].add(mention.word.source.path)
        for finding in self._includes.unreadable:
            origins[finding.place.path].add(finding.place.path)
        return origins

    def _units_of(self, path: str) -> list[str]:
        """A header that the build forces on units is part of those too."""
        if language_of(path) not in (CPP, None):
            return [path]
        units = self._graph.units_of(path)
        if is_unit(path) or not self._forced_headers:
            return units
        names = {user.rpartition("/")[2] for user in self._graph.users([path])}
        items = [
            i for i in self._forced_headers if re.split(r"[/=<]", i.text.rstrip(">"))[-1] in names
        ]
        reaches = list(map(self._tree.shared(Targets).reach, items))
        forced = (p for p in self._tree.paths if reaches and is_unit(p))
        return units + [p for p in forced if any(each.covers(p) is not False for each in reaches)]

    @cached_property
    def _forced_headers(self) -> list[Item]:
        flow = self._tree.shared(Flow)
        statements = flow.statements_with(
            _FORCES_HEADER, flow.files.holding("-include ", "-include=", "precompile_h")
        )
        words = (w for each in statements for w in each.words if re.search(r"\.\w*h\w*>?$", w.text))
        return [
            item for word in words for item in flow.uses(word) if item.role is Role.FORCED_INCLUDE
        ]

    @cached_property
    def library_mode(self) -> dict[str, str]:
        """The origins that must declare NVTX's functions without their code, and why."""
        reasons, hazards = dict(self._nested()), self._tree.shared(Hazards)
        for unit, origins in sorted(self.origins.items()):
            if not origins <= reasons.keys() and (
                reason := hazards.in_unit(unit) or self._intercepted(unit)
            ):
                reasons = dict.fromkeys(origins, reason) | reasons
        # One unit cannot have both modes, so the reason spreads to all that share a unit.
        groups = {frozenset(origins) for origins in self.origins.values() if len(origins) > 1}
        while mixed := [g for g in groups if g & reasons.keys() and g - reasons.keys()]:
            for group in mixed:
                reasons = dict.fromkeys(group, reasons[min(group & reasons.keys())]) | reasons
        return reasons

    def _nested(self) -> Iterator[tuple[str, str]]:
        plain = {p: [i for i in each if i.kind is Kind.PLAIN] for p, each in self.includes.items()}
        headers = [path for path, includes in plain.items() if includes and is_header(path)]
        try:
            nested = nested_headers(self._graph, headers, self._graph.may_nest) if headers else {}
        except Unreadable:
            nested = dict.fromkeys(headers, "")
        for path, includes in plain.items():
            if includes and (path in nested or any(map(self._is_stuck, includes))):
                yield path, _IN_NAMESPACE

    def _is_stuck(self, legacy: LegacyInclude) -> bool:
        source, include = legacy.source, legacy.include
        try:
            scope = (
                None if include.is_probe else outermost_scope(self._graph, source, include.start)
            )
        except Unreadable:
            return False  # The rule that edits the file reports this.
        return bool(scope and not can_hoist(source, include, scope))

    def _intercepted(self, unit: str) -> str | None:
        """Inline code would bypass the functions that a mock or a profiler puts in their place."""
        definers = list(filter(self._submodules.is_used, self._tree.shared(Callers).defining))
        if not definers:
            return None
        files = self._tree.shared(BuildFiles)
        stem = unit.rpartition("/")[2].partition(".")[0]
        # Where only a document gives the link, it still shows how the unit is built.
        mentions = self._tree.shared(Mentions)
        is_linked = mentions.names_library or any("-lnvToolsExt" in s.text for s in mentions.files)
        is_built = is_linked or any(
            stem in build.text or (unit.startswith(folder_of(build.path)) and "*.c" in build.text)
            for build in files.all
        )
        return "the project defines NVTX's functions itself" if is_built else None

    @cached_property
    def wants(self) -> dict[str, set[Want]]:
        """By unit. One that needs nothing from a legacy link is left out."""
        wants: dict[str, set[Want]] = defaultdict(set)
        header_only = Want.LEGACY_WHERE_PRESENT if self.probes else Want.DL
        for unit, origins in self.origins.items():
            wants[unit].add(header_only if origins.isdisjoint(self.library_mode) else Want.LIBRARY)
        for path, includes in self.includes.items():
            for want in filter(None, map(self._want_of, includes)):
                for unit in self._units_of(path):
                    wants[unit].add(want)
        callers = self._tree.shared(Callers)
        forced = {unit for mention in self.forced for unit in self.units_forced_by(mention)}
        for unit in callers.by_symbol | (callers.without_header - forced - self.origins.keys()):
            if self._submodules.is_used(unit):
                wants[unit].add(Want.LIBRARY)
        return wants

    def _want_of(self, legacy: LegacyInclude) -> Want | None:
        if legacy.copy and legacy.copy.needs_library:
            return Want.LIBRARY
        if self._includes.drops_fallbacks:
            return None
        kinds = {Kind.FALLBACK: Want.NOTHING, Kind.LIVE_FALLBACK: Want.LEGACY_WHERE_PRESENT}
        is_probing = self.probes and legacy.kind is Kind.FALLBACK
        return Want.LEGACY_WHERE_PRESENT if is_probing else kinds.get(legacy.kind)

    def unlisted_headers(self, units: Iterable[str]) -> Iterator[tuple[str, Source]]:
        """Each unit's files that name the legacy header, but are ignored or behind a link."""
        graph, paths = self._graph, self._tree.paths

        def is_unlisted(file: Node) -> bool:
            return isinstance(file, Source) and file.path not in paths and names_legacy(file.text)

        for unit in filter(None, map(self._tree.read, units)):
            for file in graph.members(graph.subset(graph.reach(unit), Usage, is_unlisted)):
                assert isinstance(file, Source)
                yield unit.path, file
