"""Moves the GPU work of thin wrappers to their callers.

A range around a single launch says no more than the kernel's own name on the timeline does.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.instrument.calls import Calls, Routine, Use
from codemods.analysis.instrument.checks import Checks
from codemods.analysis.instrument.corpus import is_test
from codemods.analysis.instrument.error_readers import WAITS
from codemods.analysis.instrument.gpu_work import GpuWork
from codemods.analysis.instrument.guards import Guards
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.heads import FUNCTION
from codemods.syntax.cpp.lexer import flatten
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Scope
from codemods.syntax.cpp.statements import simple_statements

from ._hosts import Hosts

# For each file, its functions that start GPU work, with the offsets of that work.
Work = dict[Source, dict[Scope, list[int]]]

_MAX_SETUP = 8
_MAX_BRANCHES = 8
# A file with this many folded wrappers is a layer of them, and its unused ones are no entry points.
_LAYER = 10
_LOOP = regex(r"(?:for|while)(?<!\wfor)\s*\((?!\s*(?:0|false)\s*\))")
_LAMBDA = regex(r"[(,]\s*\[")
_FLOW = regex(r"(?:if|switch|break|while|throw|using|typedef)\b|return\b[^(]*\Z")
_VALIDATION = regex(r"(?:\w*(?i:assert)\w*|[A-Z\d_]*(?:CHECK|FATAL|THROW|ERR)[A-Z\d_]*)\b")
_DIMENSION = regex(r"\w+\.[xyz]\s*=")
# A declaration or an assignment, as flattened text.
_SETUP = regex(r"[\w:.\s*&\[\]]+=(?!=)|[\w:]+(?:< *>)?[\s*&]+\w")
_OTHER_WORK = regex(r"cu(?:da(?:Malloc|Free|Mem)|(?:blas|dnn|fft|rand|solver|sparse)[A-Z])\w*\s*\(")
_DEFAULT_REPORT = regex(r"fprintf\(.*launch_error|auto&& launch_stream")


class _Call(NamedTuple):
    offset: int
    caller: Routine


class _Callers(NamedTuple):
    calls: list[_Call]  # those in functions that can take a range
    is_complete: bool  # whether there is no other use


def fold_wrappers(tree: Tree, work: Work) -> None:
    """Take the wrappers out of `work`, and add their callers with the offsets of the calls."""
    _Folder(tree, work).run()


class _Folder:
    def __init__(self, tree: Tree, work: Work) -> None:
        self._work = work
        self._calls = tree.shared(Calls)
        self._checks = tree.shared(Checks)
        self._guards = tree.shared(Guards)
        self._hosts = tree.shared(Hosts)
        self._gpu_work = tree.shared(GpuWork)
        self._folded: set[Routine] = set()
        self._unused: set[Routine] = set()

    def run(self) -> None:
        functions = ((source, scope) for source, own in self._work.items() for scope in own)
        pending = {Routine(s, f.head.name[-1], f) for s, f in functions if f.head.kind == FUNCTION}
        seen: set[Routine] = set()
        while thin := [routine for routine in pending - seen if self._is_thin(routine)]:
            seen.update(thin)
            pending = self._hand_over(thin)
        layers = Counter(routine.source for routine in self._folded)
        unused = {routine for routine in self._unused if layers[routine.source] >= _LAYER}
        for source, _, scope in list(filter(self._is_thin, self._folded | unused)):
            assert scope
            del self._work[source][scope]

    def _offsets(self, routine: Routine) -> list[int]:
        assert routine.scope
        return self._work[routine.source].setdefault(routine.scope, [])

    def _hand_over(self, wrappers: list[Routine]) -> set[Routine]:
        """Count the wrappers' calls as work of their callers, and return those callers."""
        found = {r: self._callers(r, uses) for r, uses in self._calls.uses_of(wrappers).items()}
        every_call = {call for calls, _ in found.values() for call in calls}
        counts = Counter(call.caller for call in every_call)
        gained = set()
        for routine, (calls, is_complete) in found.items():
            organisers = [call for call in calls if self._organises(call.caller, counts)]
            # A range on a `main` that makes one call to the GPU would span the whole timeline.
            is_useful = organisers or any(call.caller.name != "main" for call in calls)
            if is_complete and is_useful:
                self._folded.add(routine)
            for offset, caller in calls if routine in self._folded else organisers:
                gained.add(_Call(offset, caller))
        for offset, caller in gained:
            self._offsets(caller).append(offset)
        return {call.caller for call in gained}

    def _organises(self, caller: Routine, counts: Counter[Routine]) -> bool:
        """Whether the function starts more GPU work than one call of a wrapper."""
        source, _, scope = caller
        assert scope
        has_other = counts[caller] > 1 or scope in self._work.get(source, ())
        return has_other or bool(_LOOP.search(scope.code, scope.start, scope.end))

    def _callers(self, wrapper: Routine, uses: Iterator[Use]) -> _Callers:
        try:
            if not self._calls.is_interface(wrapper):
                return self._resolve(wrapper, list(uses))
            # What a class offers is worth a range of its own, and others call it through objects.
            own = self._calls.uses_in_own_file(wrapper)
            calls = self._resolve(wrapper, own).calls if own else []
            return _Callers(calls, is_complete=False)
        except Unreadable:
            return _Callers([], is_complete=False)

    def _resolve(self, wrapper: Routine, uses: list[Use]) -> _Callers:
        # A library's function is an entry point, though its tests call it.
        if not is_test(wrapper.source.path):
            uses = [use for use in uses if not is_test(use.source.path)]
        if not uses:
            self._unused.add(wrapper)
        callers = ((use, self._caller(use)) for use in uses)
        calls = [
            _Call(use.start, caller) for use, caller in callers if caller and caller != wrapper
        ]
        return _Callers(calls, is_complete=len(calls) == len(uses))

    def _caller(self, use: Use) -> Routine | None:
        """The host function that makes the call, if a range there would show.

        A call through an object may mean any class's member of that name, so it does not count.
        """
        source = use.source
        if not use.is_call or use.has_receiver or macro_at(source, use.start):
            return None
        caller = self._calls.routine_at(source, use.start)
        if caller and caller.scope and use.start < caller.scope.start:
            return None  # An initializer runs before the body's range opens.
        if not (caller and caller.scope and self._hosts.is_host(source, caller.scope)):
            return None
        return caller if source in self._work or self._gpu_work.sees_cuda(source) else None

    def _is_thin(self, routine: Routine) -> bool:
        """Whether the function starts one piece of work, and only prepares and checks it."""
        source, _, scope = routine
        if not scope or not routine.is_called_by_name:
            return False
        offsets, code = sorted(set(self._offsets(routine))), scope.code
        body = code[scope.start : scope.end]
        if len(offsets) > _MAX_BRANCHES or body.count(";") > 20 * len(offsets):
            return False
        if _LOOP.search(body) or _OTHER_WORK.search(body):
            return False
        if self._guards.touches_range(body):
            return False
        setup, allowed = 0, _MAX_SETUP + _MAX_SETUP // 2 * (len(offsets) - 1)
        for start, end in simple_statements(code, scope.start + 1, scope.end):
            statement = code[start:end]
            if count := bisect_left(offsets, end) - bisect_left(offsets, start):
                if count > 1 or _LAMBDA.search(statement):
                    return False
            elif self._is_incidental(source, statement):
                continue
            elif not _SETUP.match(flatten(statement)) or (setup := setup + 1) > allowed:
                return False
        return all(self._is_last(source, scope, offset, offsets) for offset in offsets[:-1])

    def _is_incidental(self, source: Source, statement: str) -> bool:
        """Checks are among these, so that adding them turns no wrapper into something else."""
        return bool(
            _FLOW.match(statement)
            or _VALIDATION.match(statement)
            or _DIMENSION.match(statement)
            or _DEFAULT_REPORT.match(statement)
            or WAITS.search(statement)
            or self._checks.is_check(source, statement)
        )

    def _is_last(self, source: Source, scope: Scope, offset: int, offsets: list[int]) -> bool:
        """Whether none of the other work runs after this, as in the branches of an `if`."""
        statements = simple_statements(scope.code, offset, scope.end)
        end = next(statements).end - 1
        for span, statement in self._checks.following(source, end):
            if bisect_left(offsets, span.start) < bisect_left(offsets, span.end):
                return False
            if not statement or statement.startswith("return"):
                return True
        return False
