"""What happens to the error of a launch, or of a call that ends in one."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import code_of, statements_of, token_before
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.statements import Span, statements_after

from .corpus import Corpus
from .error_readers import LAST_ERROR, WAITS, ErrorReaders
from .macros import Macros
from .templates import given_template, pattern_of

CALL = regex(r"((?:::)?[A-Za-z_][\w:]*)\s*(?:\((.*)\))?\s*;?", re.S)
_KEPT = regex(rf"(?:=|\breturn|\bif\s*\()\s*{LAST_ERROR}")
# Without a definition to read, these names are taken for checks of the last error.
_CHECK_NAME = regex(r"(?i)(?=.*(?:check|error))(?:.*(?:launch|kernel|last))")
_STREAM_CHECK_NAME = regex(r"(?:\w+_)?CHECK_CUDA")
_ENCLOSING_CALL = regex(r"\b(\w+)\s*\([\s(]*(?:\w+::)*\Z")
_JUMP = regex(r"(?:return|continue|goto|throw)\b")
# An assignment that calls nothing but a getter, such as `end = timer.read();`, starts no GPU work.
_BOOKKEEPING = regex(r"[\w:.\s*&\[\]]+=(?:(?:\.|->|::)\w+\(\)|[^(){}])*;")
_MAX_BOOKKEEPING = 2
_LOOK_AHEAD = 12


class Fate(Enum):
    CHECKED = auto()
    KEPT = auto()  # The code takes the error as a value, to handle it.
    RETURNED = auto()  # The function or the macro ends, so its caller may check.
    LOST = auto()


class Outcome(NamedTuple):
    fate: Fate
    statement: Span | None = (
        None  # the one that reads the error, or the start of a call around the launch
    )


def _keeps_error(code: str) -> bool:
    ends = (match.end() for match in re.finditer("LastError", code))
    return any(_KEPT.search(code, max(0, end - 80), end) for end in ends)


class Checks:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self._corpus = tree.shared(Corpus)
        self.readers = tree.shared(ErrorReaders)
        text = tree.options.launch_check
        fields = ("stream", "kernel")
        self.given = None if text is None else given_template("--launch-check", text, fields)
        self._given_pattern = self.given and re.compile(pattern_of(self.given.statement))
        self.outcome = cache(self._outcome)

    @cached_property
    def keepers(self) -> list[Source]:
        """The files that take the last error as a value somewhere."""
        sources = (s for s in self._corpus.holding(["LastError"]) if _keeps_error(s.text))
        return [source for source in sources if _keeps_error(source.derive(statements_of))]

    def is_check(self, source: Source, statement: str) -> bool:
        if self._given_pattern and self._given_pattern.match(statement):
            return True
        if self.readers.is_read_in(source, statement):
            return True
        call = CALL.fullmatch(statement)
        name, arguments = (call[1].rpartition("::")[2], call[2] or "") if call else ("", "")
        if not name or name in self._macros.bodies or re.search(LAST_ERROR, name):
            return False
        if _STREAM_CHECK_NAME.fullmatch(name):
            return not re.match(r"\s*(?:cu|hip)\w+\(", arguments)
        # `checkKernelResult(output)` is about something else.
        takes_data = re.search(r"(?<![\w.>])(?!\w*(?:tream|name|msg))[a-z]", arguments)
        return bool(_CHECK_NAME.match(name)) and not takes_data

    def following(self, source: Source, end: int) -> Iterator[tuple[Span, str]]:
        """The statements that run after the call that ends at `end`, with their code."""
        code = source.derive(code_of if macro_at(source, end - 1) else statements_of)
        for span in islice(statements_after(self._graph, source, end), _LOOK_AHEAD):
            yield span, code[span.start : span.end]

    def _outcome(self, source: Source, start: int, end: int) -> Outcome:
        code = source.derive(code_of)
        if token_before(code, start)[0] == "return":
            return Outcome(Fate.RETURNED)
        enclosing = code[end : end + 1] != ";" and _ENCLOSING_CALL.search(
            code, max(0, start - 200), start
        )
        if enclosing and self.readers.is_read_in(source, enclosing[1]):
            return Outcome(Fate.CHECKED, Span(enclosing.start(), start))
        leeway = _MAX_BOOKKEEPING
        for span, statement in self.following(source, end):
            if re.search("<< ?<", statement):
                break
            # Code that keeps the error to handle it would lose it to a check in between.
            if _keeps_error(statement):
                return Outcome(Fate.KEPT, span)
            if leeway >= 0 and self.is_check(source, statement):
                return Outcome(Fate.CHECKED, span)
            if not statement or _JUMP.match(statement):
                is_return = leeway >= 0 and re.fullmatch(r"(?:return\b[^(]*)?", statement)
                return Outcome(Fate.RETURNED if is_return else Fate.LOST)
            if not WAITS.search(statement.partition("\n")[0]):
                leeway = leeway - 1 if _BOOKKEEPING.fullmatch(statement) else -1
        return Outcome(Fate.LOST)
