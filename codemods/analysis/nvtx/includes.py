"""What each legacy include of a project is."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.mentions import Mentions
from codemods.analysis.nvtx.names import is_part_of_nvtx
from codemods.analysis.nvtx.search_paths import Certainty, Copy, SearchPaths
from codemods.analysis.toolkit import (
    ROCM_MACRO,
    VERSION_MACRO,
    WITH_BOTH,
    WITHOUT_V2,
    Toolkit,
    is_taken,
    is_v3,
    legacy_name,
    tested_macro,
    tests_of,
)
from codemods.model.change import Finding
from codemods.model.languages import BUILD_LANGUAGES, CPP, PYTHON_LANGUAGES
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.conditionals import Branch, conditionals_of
from codemods.syntax.cpp.includes import Include, includes_of
from codemods.syntax.cpp.macros import definitions_in, macros_of
from codemods.syntax.literals import code_in
from codemods.syntax.logic import Judge

_HEADER_NAME = regex(r'\s*([<"])([\w./]+)[>"]')


class Kind(Enum):
    """The value says why an include of this kind may stay."""

    PLAIN = ""
    FALLBACK = "a fallback that no toolkit since CUDA 10.0 takes"
    LIVE_FALLBACK = "a fallback that CUDA 12.9 and later need not take"
    VENDORED = "it means the project's own copy of the header"
    V3_BY_PATH = "the build's include path makes it NVTX3's header"
    DEAD = "it is never compiled"
    ROCM = "only ROCm builds take it, and hipify knows only this name"


class LegacyInclude(NamedTuple):
    source: Source  # a C++ file, or the C++ in a Python string
    include: Include
    kind: Kind
    copy: Copy | None = None


class Includes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._paths = tree.shared(SearchPaths)
        self.drops_fallbacks = "nvtx3-only" in tree.options.families
        self.files = list(filter(_may_include, tree.shared(Mentions).files))
        self.unreadable: list[Finding] = []

    @cached_property
    def by_path(self) -> dict[str, list[LegacyInclude]]:
        found = {}
        for file in self.files:
            results = guarded(self.in_file)(file)
            self.unreadable += [each for each in results if isinstance(each, Finding)]
            if includes := [each for each in results if isinstance(each, LegacyInclude)]:
                found[file.path] = includes
        for path in self._fallbacks_beside_plain(found):
            found[path] = [
                each._replace(kind=Kind.PLAIN) if each.kind is Kind.LIVE_FALLBACK else each
                for each in found[path]
            ]
        return found

    def _fallbacks_beside_plain(self, found: dict[str, list[LegacyInclude]]) -> Iterator[str]:
        """v2 and v3 cannot share a unit, so a fallback there must become NVTX3 as well."""
        having = {
            kind: {path for path, each in found.items() if any(i.kind is kind for i in each)}
            for kind in (Kind.PLAIN, Kind.LIVE_FALLBACK)
        }
        if all(having.values()) and not self.drops_fallbacks:
            graph = self._tree.shared(LikelyGraph)
            moving = graph.users(having[Kind.PLAIN])
            yield from (p for p in having[Kind.LIVE_FALLBACK] if moving & graph.users([p]))

    def in_file(self, file: Source) -> Iterator[LegacyInclude]:
        for source in code_in(file):
            for include in (*includes_of(source), *_named_by_macros(source)):
                if legacy_name(include.path):
                    copy = self._paths.copy_for(source, include)
                    yield LegacyInclude(source, include, self._kind(source, include, copy), copy)

    def _kind(self, source: Source, include: Include, copy: Copy | None) -> Kind:
        if copy and copy.certainty is Certainty.ALWAYS:
            return Kind.VENDORED
        conditionals = source.derive(conditionals_of)
        if conditionals.is_dead(include.start):
            return Kind.DEAD
        branches, choosers = conditionals.around(include.start), choosing_branches(source, include)
        is_dropped = choosers and self.drops_fallbacks
        if not is_dropped and self._paths.means_v3(
            source, bool(branches) and not self._tree.shared(Mentions).names_library
        ):
            return Kind.V3_BY_PATH
        verdicts = (is_taken(branches, self._judge(source, Toolkit(v))) for v in WITH_BOTH)
        is_live = any(verdict is not False for verdict in verdicts)
        if not is_live and re.search(ROCM_MACRO, tests_of(branches)):
            return Kind.ROCM
        if self._is_taken_without_v2(source, branches, choosers) or self._is_never_passed(
            source, choosers
        ):
            return Kind.PLAIN
        return Kind.LIVE_FALLBACK if is_live else Kind.FALLBACK

    def _is_taken_without_v2(
        self, source: Source, branches: list[Branch], choosers: list[Branch]
    ) -> bool:
        if not choosers:
            gates = [b for b in branches if re.search(VERSION_MACRO, tests_of([b]))]
            is_gated = all(is_taken(gates, Toolkit(v).judge) is False for v in WITHOUT_V2)
            return not is_gated or self.drops_fallbacks
        verdicts = [
            is_taken(choosers, self._judge(source, Toolkit(version, is_windows)))
            for version in (*WITHOUT_V2, (99, 0))
            for is_windows in (False, True)
        ]
        # Dropping the fallback mends a wrong version test too, and more tidily.
        is_version_test = not any(verdicts[-2:]) or re.search(VERSION_MACRO, tests_of(choosers))
        return any(verdicts) and not (self.drops_fallbacks and is_version_test)

    def _is_never_passed(self, source: Source, choosers: list[Branch]) -> bool:
        """Whether no build chooses NVTX3, since the macros for that are named nowhere else."""
        tests, mentions = tests_of(choosers), self._tree.shared(Mentions)
        if (
            not choosers
            or self.drops_fallbacks
            or re.search(f"__|{VERSION_MACRO}|{ROCM_MACRO}", tests)
        ):
            return False
        macros = _words(choosers)
        if any(definitions_in(source, name) for name in macros) or not mentions.build_files:
            return False
        elsewhere = (
            s for s in self._tree.find(sorted(macros)) if s.path not in self._testers(macros)
        )
        return not any(elsewhere) and any(
            re.match(r"!|.*[=!]=", b.condition or "!") for b in choosers
        )

    def _testers(self, macros: set[str]) -> set[str]:
        return {s.path for s in self.files if not any(definitions_in(s, name) for name in macros)}

    def _judge(self, source: Source, toolkit: Toolkit) -> Judge:
        """Follows a macro that the file itself defines under a test of the toolkit."""

        def judge(test: str) -> bool | None:
            name = tested_macro(test)
            macros = [m for m in definitions_in(source, name or "") if m.body.strip() in ("", "1")]
            if not name or not macros or toolkit.judge(test) is not None:
                return toolkit.judge(test)
            around = source.derive(conditionals_of).around
            verdicts = [is_taken(around(m.directive.start), toolkit.judge) for m in macros]
            if all(verdict is False for verdict in verdicts):
                return None if self._tree.find([name], BUILD_LANGUAGES) else False
            return any(verdicts) or None

        return judge

    def paths_with(self, *kinds: Kind) -> list[str]:
        return [path for path, each in self.by_path.items() if any(i.kind in kinds for i in each)]


def _named_by_macros(source: Source) -> Iterator[Include]:
    """A macro whose whole value is the header's name is as good as an include of it."""
    for macro in (
        source.derive(macros_of) if re.search(rb'define.*["<].*nvtoolsext', source.lowered) else ()
    ):
        name = _HEADER_NAME.fullmatch(
            source.text, macro.body_start, macro.body_start + len(macro.body.rstrip())
        )
        if name:
            yield Include(name[2], *name.span(2), name[1], macro.directive)


def _may_include(source: Source) -> bool:
    if source.language in PYTHON_LANGUAGES:
        return bool(
            re.search(
                r'(?i)(?:#\s*include\s*|__has_include\s*\(\s*)\\?[<"].*nvtoolsext', source.text
            )
        )
    return source.language == CPP and not is_part_of_nvtx(source)


def choosing_branches(source: Source, include: Include) -> list[Branch]:
    """The branches that take this include in place of an NVTX3 one. Empty if none do."""
    around = source.derive(conditionals_of).around
    branches = around(include.start)
    for alternative in source.derive(_v3_includes):
        others = around(alternative.start)
        own = [branch for branch in branches if branch not in others]
        theirs = [branch for branch in others if branch not in branches]
        if own and theirs and (own[0].group is theirs[0].group or _words(own) & _words(theirs)):
            is_split = own[0].group is theirs[0].group or tests_of(own) != tests_of(theirs)
            if is_split:
                return own
    return []


def _v3_includes(source: Source) -> list[Include]:
    return [include for include in includes_of(source) if is_v3(include.path)]


def _words(branches: list[Branch]) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w+", tests_of(branches))) - {"defined"}
