"""Check the error of each `<<<…>>>` launch.

A launch returns nothing, so a bad configuration goes unseen until the last error is read. This adds
the check that already follows the project's other launches, with the launch's own stream, or the
one from `--launch-check`. With neither, it adds one that prints the file, line and error, and
leaves the error set. A launch at the end of a wrapper needs none if every caller checks right after
the call. A braceless body gets braces, and a stream expression with side effects is evaluated once.
A launch in device code or in an expression gets a finding.

Example, with `--select launch-checks`:

    scale.cu:
     void run(bool twice) {
       scale<<<1, 1>>>();
       CHECK(cudaGetLastError());
    -  if (twice)
    +  if (twice) {
         scale<<<1, 1>>>();
    +    CHECK(cudaGetLastError());
    +  }
     }
"""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.instrument.calls import Calls, Use
from codemods.analysis.instrument.check_idioms import LAUNCH, CheckIdioms
from codemods.analysis.instrument.checks import Checks, Fate
from codemods.analysis.instrument.corpus import Corpus, if_readable
from codemods.analysis.instrument.defaults import CHECK_BLOCK
from codemods.analysis.instrument.gpu_work import CHEVRONS
from codemods.analysis.instrument.macros import Macros
from codemods.analysis.instrument.moving import addition
from codemods.analysis.instrument.portability import unmapped
from codemods.analysis.instrument.providers import Providers
from codemods.analysis.instrument.support import Header, Part, Support
from codemods.model.change import Change, Coverage, Edit, Finding, Result
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.launches import Launch, callee_start, launches_of
from codemods.syntax.cpp.lexer import code_of

from ._callers import fates_in_callers
from ._choice import Choice
from ._placement import hides_stderr, is_statement, is_whole_macro, obstacle
from ._writing import write_check


class _NeedsDefault(NamedTuple):
    """A launch that no idiom fits. How it is checked depends on how many files have one."""

    path: str
    launch: Launch


def check(tree: Tree) -> Iterator[Result]:
    if not (sources := tree.shared(Corpus).to_edit(CHEVRONS)):
        return
    checker = _Checker(tree, sources)
    waiting: dict[str, list[Launch]] = {}
    for result in tree.map(guarded(checker.in_file), sources):
        if isinstance(result, _NeedsDefault):
            waiting.setdefault(result.path, []).append(result.launch)
        else:
            yield result
    if needy := [source for source in sources if source.path in waiting]:
        headers = tree.shared(Support).headers(Part.CHECK, needy)

        def add_defaults(source: Source) -> Iterator[Result]:
            return (checker.by_default(source, each, headers) for each in waiting[source.path])

        yield from tree.map(guarded(add_defaults), needy)


def _live_launches(source: Source) -> list[Launch]:
    is_dead = source.derive(conditionals_of).is_dead
    return [launch for launch in source.derive(launches_of) if not is_dead(launch.start)]


class _Checker:
    def __init__(self, tree: Tree, sources: list[Source]) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self._checks = tree.shared(Checks)
        self._choice = Choice(tree)
        returned = [(s, each) for s in sources for each in if_readable(self._returned, s)]
        self._in_callers = fates_in_callers(tree, returned)

    def _fate(self, source: Source, launch: Launch) -> Fate:
        return self._checks.outcome(source, launch.start, launch.end).fate

    def _returned(self, source: Source) -> list[Launch]:
        return [
            each for each in _live_launches(source) if self._fate(source, each) is Fate.RETURNED
        ]

    def _is_checked(self, source: Source, launch: Launch) -> bool:
        is_here = self._fate(source, launch) in (Fate.CHECKED, Fate.KEPT)
        return is_here or (source, launch) in self._in_callers.checked

    def in_file(self, source: Source) -> Iterator[Result | _NeedsDefault]:
        launches = _live_launches(source)
        unchecked = [launch for launch in launches if not self._is_checked(source, launch)]
        done = len(launches) - len(unchecked)
        yield Coverage(source.path, "launches checked", done, len(launches))
        if unchecked:
            self._graph.outline(source).require_balance()
        for launch in unchecked:
            yield self._check(source, launch)

    def _check(self, source: Source, launch: Launch) -> Result | _NeedsDefault:
        if self._is_on_device(source, launch):
            problem = "it is in device code, where a host check fails; test cudaGetLastError()"
            return _finding(source, launch, problem)
        if not self._can_wrap(source, launch) and (reason := obstacle(source, launch)):
            return _finding(source, launch, reason)
        # An idiom may clear the error or stop the program, and a caller counts on seeing it.
        if (source, launch) in self._in_callers.kept and not self._checks.given:
            return _NeedsDefault(source.path, launch)
        chosen = self._choice.choose(source, launch)
        is_at_hand = chosen and not self._choice.brings_nvtx(source, chosen)
        if not is_at_hand and (edits := self._checks_in_callers(source, launch)):
            message = "check this launch after each call of its wrapper"
            return addition(self._tree, source, launch.start, message, edits)
        return self._add(source, launch, *chosen) if chosen else _NeedsDefault(source.path, launch)

    def _checks_in_callers(self, source: Source, launch: Launch) -> list[Edit] | None:
        """The edits, if each caller of a wrapper has an idiom at hand that the wrapper lacks."""
        if (
            self._fate(source, launch) is not Fate.RETURNED
            or not self._tree.shared(CheckIdioms).users
        ):
            return None
        calls, edits = self._tree.shared(Calls), []
        wrapper = calls.routine_at(source, launch.start)
        if not (wrapper and wrapper.scope and wrapper.is_called_by_name):
            return None
        for use in calls.uses_of([wrapper])[wrapper]:
            if not (use.is_call and self._tree.may_write(use.source.path)):
                return None
            if self._checks.outcome(use.source, use.start, use.end).fate is not Fate.CHECKED:
                if not (own := self._check_call(use, use.start + len(wrapper.name))):
                    return None
                edits += own
        return edits

    def _check_call(self, use: Use, name_end: int) -> list[Edit] | None:
        """The call takes the place of a launch, whose stream is unknown."""
        source = use.source
        call = Launch(
            callee_start(source.derive(code_of), name_end), name_end, None, name_end, use.end
        )
        if self._is_on_device(source, call) or obstacle(source, call):
            return None
        chosen = self._choice.choose(source, call)
        if (
            not chosen
            or chosen.includes
            or any(each in chosen.template for each in ("{stream}", LAUNCH))
        ):
            return None
        return write_check(self._tree, source, call, chosen.template)

    def _is_on_device(self, source: Source, launch: Launch) -> bool:
        return self._macros.is_device_code(self._graph.outline(source).at(launch.start))

    def _can_wrap(self, source: Source, launch: Launch) -> bool:
        """A macro that is only a launch can become a block if each use is a statement."""
        calls = self._tree.shared(Calls)
        macro = is_whole_macro(source, launch) and calls.routine_at(source, launch.start)
        uses = list(calls.uses_of([macro])[macro]) if macro else []
        return bool(uses) and all(is_statement(use.source, use.start, use.end) for use in uses)

    def by_default(self, source: Source, launch: Launch, headers: list[Header]) -> Result:
        is_hip = source.path.endswith(".hip")
        block = CHECK_BLOCK.replace("cuda", "hip") if is_hip else CHECK_BLOCK
        if missing := unmapped(self._tree, source, block):
            remedy = "define it, or set --launch-check"
            return _finding(source, launch, f"the build for other GPUs has no {missing}; {remedy}")
        if hides_stderr(self._graph.outline(source).at(launch.start), source, launch):
            remedy = "add stderr to its shared clause, and run again"
            return _finding(source, launch, f"its OpenMP region has default(none); {remedy}")
        support = self._tree.shared(Support)
        if not is_hip and (found := support.include(headers, source, launch.start)):
            header, includes = found
            return header.with_file(self._add(source, launch, f"{header.macro}();", includes))
        edits = self._tree.shared(Providers).provide(source, launch.start, "fprintf")
        if edits is None:
            problem = "its file is included inside a namespace; include <stdio.h> before that"
            return _finding(source, launch, problem)
        return self._add(source, launch, block, edits)

    def _add(
        self, source: Source, launch: Launch, template: str, includes: list[Edit]
    ) -> Change | Finding:
        edits = write_check(self._tree, source, launch, template)
        return addition(self._tree, source, launch.start, "check this launch", [*includes, *edits])


def _finding(source: Source, launch: Launch, problem: str) -> Finding:
    return source.finding(launch.start, f"this launch is not checked, and {problem}")
