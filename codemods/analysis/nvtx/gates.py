"""Says whether a build already keeps its legacy link away from the toolkits that lack it."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from codemods.analysis.nvtx.includes import Includes
from codemods.analysis.nvtx.mentions import is_cmake_module
from codemods.analysis.nvtx.names import NAMES_INTEROP, names_legacy
from codemods.analysis.nvtx.search_paths import finds_v3_header
from codemods.analysis.nvtx.service import Service
from codemods.analysis.nvtx.usage import Want
from codemods.analysis.toolkit import WITHOUT_V2, Toolkit
from codemods.build.conditions import holds, platforms_of
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Condition, Item, Role, Word
from codemods.build.readers import controlled_by, words_in
from codemods.model.regex import regex
from codemods.model.tree import Tree

_V3 = regex(r"(?i)nvtx_?v?3")
_V3_PRESENCE = regex(r"(?i)TARGET|exists|wildcard|found|have|has_|_dirs?\b|_path|_header|nvtx3/")
_V3_OPTION = regex(r"(?i)nvtx_?v?[23]|legacy_?nvtx|nvtx_?legacy")
# A version test that is not understood, but shows that its author knew of the removal.
_KNOWS_VERSION = regex(r"(?<![\d.])(?:12[._ ,]+0?[89]|120?[89]0?)(?![\d.])")
_ASKS_FOR_ABSENCE = regex(r"""NOTFOUND|(?<!\S)-z\s|(?:STREQUAL|[^!]=)\s*(?:""|x$)|! +-[efr]""")
_LOOKS = (Role.SEARCHED, Role.TESTED, Role.PROBED, Role.MATCHED)


class _Input(NamedTuple):
    word: Word
    variable: str  # through which a test sees the word; empty if the test holds it
    text: str  # It has `nvtx3/` in front where that is the folder which a lookup searches.


class Gates:
    """A gate is a test for the legacy library, or a lookup whose result is tested."""

    def __init__(self, tree: Tree) -> None:
        self._flow = tree.shared(Flow)
        self._service = tree.shared(Service)
        self._drops_fallbacks = tree.shared(Includes).drops_fallbacks
        self._verdicts: dict[Word, bool] = {}
        self._inputs = cache(self._inputs_of)

    def guard_of(self, item: Item) -> Condition | None:
        """A condition that keeps CUDA 12.9 and later from getting to the item."""
        conditions = () if self._drops_fallbacks else item.conditions
        return next(filter(self._is_guard, conditions), None)

    def runs_before(self, earlier: Word, later: Word) -> bool:
        """Whether, from CUDA 12.9 on, the one surely takes effect before the other does."""
        own = [c for c in earlier.statement.conditions if c not in later.statement.conditions]
        return (
            earlier.source is later.source
            and earlier.statement.function == later.statement.function
            and earlier.statement.start < later.statement.start
            and all(self._holds_without_v2(c, version) for c in own for version in WITHOUT_V2)
        )

    def _is_guard(self, condition: Condition) -> bool:
        gates = [each.word for each in self._inputs(condition) if names_legacy(each.text)]
        if gates and not all(map(self.stays, gates)):
            return False  # The gate is about to open on new toolkits too.
        verdicts = [self._holds_without_v2(condition, version) for version in WITHOUT_V2]
        if None not in verdicts or True in verdicts:
            return not any(verdicts)
        if not condition.head[1] and names_legacy(condition.test):
            return True
        is_option = _V3_OPTION.search(condition.test) and self._service.has_fallback
        return bool(is_option or _KNOWS_VERSION.search(condition.test))

    def _holds_without_v2(self, condition: Condition, version: tuple[int, int]) -> bool | None:
        return holds(condition, partial(self._judge, condition, Toolkit(version)))

    def _judge(self, condition: Condition, toolkit: Toolkit, test: str) -> bool | None:
        if (verdict := toolkit.judge_build(test)) is not None:
            return verdict
        inputs = [i for i in self._inputs(condition) if i.variable and _names(test, i.variable)]
        text = " ".join([test, *(each.text for each in inputs)])
        is_inverted = bool(_ASKS_FOR_ABSENCE.search(test))
        if _V3.search(text) and (inputs or _V3_PRESENCE.search(test)):
            return not is_inverted
        return is_inverted if names_legacy(text) else None

    def _inputs_of(self, condition: Condition) -> list[_Input]:
        """The words about NVTX that the test looks at, directly or through a variable."""
        found = []
        for word in words_in(condition.source, *condition.head):
            found.append(_Input(word, "", word.written))
            for variable in REFERENCE.findall(word.text):
                setters = self._flow.setters(word, variable)
                inner = (w for setter in setters for w in setter.statement.words)
                looks = (w for w in inner if w.role in _LOOKS and not is_cmake_module(w.source))
                found += [
                    _Input(w, variable, "nvtx3/" * finds_v3_header(w) + w.written) for w in looks
                ]
        return [i for i in found if names_legacy(i.text) or _V3.search(i.text)]

    def stays(self, gate: Word) -> bool:
        """Whether the build is right on new toolkits with the gate closed, as it then is."""
        if gate not in self._verdicts:
            self._verdicts[gate] = True  # Its own links ask about it while it is being judged.
            self._verdicts[gate] = not self._drops_fallbacks and self._stays(gate)
        return self._verdicts[gate]

    def _stays(self, gate: Word) -> bool:
        items = list(self._outcomes(gate))
        tests = [item.word for item in items if item.role in _LOOKS]
        others = [i for i in items if i.role not in (*_LOOKS, Role.PRINTED, Role.NAME)]
        if not tests or not all(map(self.guard_of, others)):
            return False
        wants = self._service.need(gate).wants
        # CMake's target also brings the include path, which code that takes NVTX3 needs as well.
        is_settled = wants.isdisjoint((Want.DL, Want.LIBRARY)) and (wants or "::" not in gate.text)
        return all(
            self._has_v3_branch(test) or (is_settled and self._only_links(test)) for test in tests
        )

    def _outcomes(self, gate: Word) -> Iterator[Item]:
        for item in self._flow.uses(gate):
            yield from self._flow.uses_of_result(item) if item.role is Role.SEARCHED else [item]

    def _branches(self, test: Word, is_open: bool) -> list[Word]:
        """The words that take effect where the legacy library is there, or where it is not."""
        return [
            word
            for word, condition in controlled_by(test)
            if (self._holds_without_v2(condition, WITHOUT_V2[0]) is False) == is_open
        ]

    def _has_v3_branch(self, test: Word) -> bool:
        others = (*self._branches(test, False), *test.statement.words)
        return any(_V3.search(word.written) and word.role is not Role.PRINTED for word in others)

    def _only_links(self, test: Word) -> bool:
        """Whether nothing but the legacy link depends on the test."""
        quiet = (Role.NAME, Role.PRINTED, Role.TESTED)
        kept = [word for word in self._branches(test, True) if word.role not in quiet]
        is_link = [
            names_legacy(word.written) or word.text.startswith("-L") or _is_same(word, test)
            for word in kept
        ]
        absent = self._branches(test, False)
        stops = any(re.search("FATAL_ERROR|error|exit", w.text + w.command) for w in absent)
        return bool(kept) and all(is_link) and not stops


def accepts_interop(word: Word, flow: Flow) -> bool:
    """Whether the build takes the legacy library's successor where the word comes to nothing."""
    lookups = (item.word for item in flow.uses(word) if item.role is Role.SEARCHED)
    statements = [word.statement, *(each.statement for each in lookups)]
    if "#" in word.variable:  # Of a function's many calls, only those in this file are fallbacks.
        calls = flow.statements_with(NAMES_INTEROP, [word.source])
        statements += [s for s in calls if any(w.variable == word.variable for w in s.words)]
    elif word.variable and word.variable[0] != "@":
        statements += [setter.statement for setter in flow.setters(word, word.variable)]
    words = [each for statement in statements for each in statement.words]
    for condition in word.statement.conditions[:1]:
        if platforms_of([condition]) == platforms_of([]):  # Another platform's link is no help.
            words += words_in(condition.source, *condition.block)
    return any(NAMES_INTEROP.search(w.written) and w.role is not Role.PRINTED for w in words)


def blind_test(probe: Word) -> Condition | None:
    """The failed test for NVTX3 that leads to this probe, if it lacks the probe's include path."""
    has_path = any(word.text.startswith("-I") for word in probe.statement.words)
    tests = probe.statement.conditions if has_path and probe.role is Role.PROBED else ()
    pattern = re.compile(r"_header\(\s*'nvtx3/[\w.]+'\s*\)")
    return next((each for each in tests if not each.holds and pattern.search(each.test)), None)


def _names(test: str, variable: str) -> bool:
    return variable[0] == "@" or bool(re.search(rf"\b{re.escape(variable)}\b", test))


def _is_same(word: Word, test: Word) -> bool:
    """Whether it is the tested variable, or the variable that it is being added to."""
    names = REFERENCE.findall(word.text)
    return bool(names) and set(names) <= {*REFERENCE.findall(test.text), word.variable}
