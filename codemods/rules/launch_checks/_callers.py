"""Follows the error of a launch at the end of a wrapper into the wrapper's callers."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.analysis.instrument.calls import Calls, Routine, Use
from codemods.analysis.instrument.checks import Checks, Fate
from codemods.model.errors import Unreadable
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.model.words import words_in
from codemods.syntax.cpp.launches import Launch


class InCallers(NamedTuple):
    checked: set[tuple[Source, Launch]]  # Every caller checks right after the call.
    kept: set[tuple[Source, Launch]]  # Some caller takes the error as a value, to handle it.


def fates_in_callers(tree: Tree, launches: list[tuple[Source, Launch]]) -> InCallers:
    calls = tree.shared(Calls)
    owners = {(source, each): calls.routine_at(source, each.start) for source, each in launches}
    wrappers = _Wrappers(tree, {routine for routine in owners.values() if routine})
    checked, kept = wrappers.checked(), wrappers.kept()
    return InCallers(
        {launch for launch, routine in owners.items() if routine in checked},
        {launch for launch, routine in owners.items() if routine in kept},
    )


class _Wrappers:
    """The wrappers, and the wrappers of those, with what each caller does after its call."""

    def __init__(self, tree: Tree, routines: set[Routine]) -> None:
        self._calls = tree.shared(Calls)
        self._checks = tree.shared(Checks)
        self._fates: dict[Routine, set[Fate]] = {}
        self._inner: dict[Routine, set[Routine]] = defaultdict(set)  # what each one ends in
        while routines:
            self._fates |= {routine: set() for routine in routines}
            named = [routine for routine in routines if routine.is_called_by_name]
            routines = self._visit(named) - self._fates.keys()

    def _visit(self, routines: Collection[Routine]) -> set[Routine]:
        """Record what the callers do, and return those that leave it to their own callers."""
        outer = set()
        for routine, uses in self._calls.uses_of(routines).items():
            try:
                outer |= self._follow(routine, uses)
            except Unreadable:
                self._fates[routine].add(Fate.LOST)
        return outer

    def _follow(self, routine: Routine, uses: Iterator[Use]) -> set[Routine]:
        fates, outer = self._fates[routine], set()
        for use in uses:
            fate = self._fate(routine, use)
            caller = fate is Fate.RETURNED and self._calls.routine_at(use.source, use.start)
            fates.add(Fate.LOST if caller is None else fate)
            if caller:
                self._inner[caller].add(routine)
                outer.add(caller)
            # One lost error settles it, unless another caller may turn out to keep the error.
            if Fate.LOST in fates and routine.name not in self._words_of_keepers:
                return set()
        return outer

    @cached_property
    def _words_of_keepers(self) -> set[str]:
        return {word for each in self._checks.keepers for word in words_in(each.text)}

    def _fate(self, routine: Routine, use: Use) -> Fate:
        if routine.scope and not use.is_call:
            return Fate.LOST
        return self._checks.outcome(use.source, use.start, use.end).fate

    def checked(self) -> set[Routine]:
        """A wrapper that nothing in the project calls is there for callers that cannot be seen."""
        lost = {r for r, fates in self._fates.items() if not fates or Fate.LOST in fates}
        read = {r for r, fates in self._fates.items() if fates & {Fate.CHECKED, Fate.KEPT}}
        return self._with_inner(read) - self._with_inner(lost)

    def kept(self) -> set[Routine]:
        return self._with_inner({r for r, fates in self._fates.items() if Fate.KEPT in fates})

    def _with_inner(self, routines: set[Routine]) -> set[Routine]:
        pending = list(routines)
        while pending:
            fresh = self._inner[pending.pop()] - routines
            routines |= fresh
            pending += fresh
        return routines
