"""The macros and functions through which a project reads CUDA's last error."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import code_of, skip_space
from codemods.syntax.cpp.macros import definitions_in, macro_at
from codemods.syntax.cpp.statements import simple_statements, statement_end

from .calls import Calls
from .corpus import Corpus, if_readable, offsets_of
from .providers import Providers

_READS = [
    f"{api}{verb}Error" for api in ("cuda", "hip", "gpu") for verb in ("GetLast", "PeekAtLast")
]
LAST_ERROR = r"(?:cuda|hip|gpu)(?:GetLast|PeekAtLast)Error"
DISCARDED = regex(
    rf"(?:\(void\)|static_cast<void>\(|std::ignore\s*=)?\s*(?:::)?{LAST_ERROR}\s*\([\s)]*(?:;|\Z)"
)
WAITS = regex(r"(?i)sync|EventRecord|RangePop|POP_RANGE")
# A condition, a return, or a declaration that calls nothing.
_INERT = regex(r"(?:if|while)\b.*|return\b[^(]*|\(void\)\s*\w+\s*;?|[\w:]+[\s*&]+\w[^(]*", re.S)
_CHECK_NAME = regex(r"(?i)check|chk|error|assert")
_ERROR_NAME = regex(r"(?i)error|(?=.*(?:check|assert)).*(?:cuda|gpu|hip|launch|kernel|last)")
_RUNTIME_WORK = regex(r"\bcu(?:da)?(?:Malloc|Free|Mem|Event)")
_CALLED = regex(r"\b([A-Za-z_]\w*)\s*(?:[(;]|\Z)")
_MAX_BODY = 4000


class _Reader(NamedTuple):
    name: str
    source: Source
    is_macro: bool
    only_checks: bool


class ErrorReaders:
    """A reader gets to the last error in some `#if` branch, itself or through another reader."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._calls = tree.shared(Calls)
        self._readers: dict[str, set[_Reader]] = defaultdict(set)
        corpus = tree.shared(Corpus)
        names, sources = set(_READS), corpus.holding(["LastError"])
        # Each round finds the readers that use those of the round before.
        while sources:
            search = partial(self._in_file, names)
            found = [reader for source in sources for reader in if_readable(search, source)]
            passing_on = (r for r in found if r.only_checks or r.is_macro)
            names = {reader.name for reader in passing_on} - self._readers.keys()
            for reader in found:
                self._readers[reader.name].add(reader)
            sources = corpus.mentioning(*names)

    def only_checks(self, name: str) -> bool:
        """Whether a reader does nothing else, so that it can be called once more."""
        return all(reader.only_checks for reader in self._readers.get(name, ()))

    def is_read_in(self, source: Source, code: str) -> bool:
        """Whether a statement reads the last error, and does not throw it away."""
        if "LastError" in code and re.search(LAST_ERROR, code):
            return not DISCARDED.match(code)
        words = _CALLED.findall(code) if self._readers else ()
        return any(word in self._readers and self._means_reader(source, word) for word in words)

    def _means_reader(self, source: Source, name: str) -> bool:
        """Another program of the project may define something else under a reader's name."""
        graph, readers = self._graph, {reader.source for reader in self._readers[name]}
        if source in readers:
            return True
        definers = set(self._tree.shared(Providers).definers(name))
        others = [
            each
            for each in definers - readers
            if definitions_in(each, name)
            or re.search(rf"\b{name}\s*\([^;()]*\)[\w\s]*\{{", each.text)
        ]
        if not others or any(graph.reach(source) & graph.bit(each) for each in readers):
            return source not in others
        return not any(graph.reach(source) & graph.bit(each) for each in others)

    def _in_file(self, names: set[str], source: Source) -> Iterator[_Reader]:
        code, seen = source.derive(code_of), set()
        for offset, _ in offsets_of(code, names):
            routine = self._calls.routine_at(source, offset)
            if not routine or not routine.is_called_by_name or routine.name in _READS:
                continue
            macro, scope = macro_at(source, offset), routine.scope
            if (key := macro or scope) in seen:
                continue
            seen.add(key)
            body = macro.body if macro else scope.code[scope.start : scope.end] if scope else ""
            if len(body) < _MAX_BODY and not re.search("<< ?<", body):
                yield from self._judge(source, routine.name, body, bool(macro))

    def _judge(self, source: Source, name: str, body: str, is_macro: bool) -> Iterator[_Reader]:
        # A function that reads the error only after other work checks that work, not the caller's.
        may_read_late = is_macro or _ERROR_NAME.search(name)
        has_read, does_more = False, False
        for statement, is_read in self._statements(source, body):
            has_read |= is_read
            if not (self._is_plain_read(statement) if is_read else _is_inert(statement)):
                does_more = True
                if not (has_read or may_read_late):
                    return
        if has_read:
            is_plain = not does_more or bool(is_macro and _CHECK_NAME.search(name))
            yield _Reader(name, source, is_macro, is_plain and not _RUNTIME_WORK.search(body))

    def _is_plain_read(self, statement: str) -> bool:
        """Whether the statement only reads the error, and perhaps hands it to a handler."""
        first, *others = _CALLED.findall(statement) or [""]
        is_known = (word in self._readers or re.search("Error|Sync", word) for word in others)
        return all(is_known) and all(map(self.only_checks, (first, *others)))

    def _statements(self, source: Source, body: str) -> Iterator[tuple[str, bool]]:
        """The statements, but for those that handle the error, and whether each reads it."""
        variables, handled_until = set[str](), 0
        for start, end in simple_statements(body, 0, len(body)):
            statement = body[start:end]
            is_read = self.is_read_in(source, statement)
            if is_read:
                variables.update(re.findall(r"(\w+)\s*=(?!=)", statement))
                yield statement, True
            if is_read or variables.intersection(re.findall(r"\w+", statement)):
                if statement.startswith(("if", "switch")):
                    handled_until = max(handled_until, statement_end(body, skip_space(body, end)))
            elif start >= handled_until:
                yield statement, False


def _is_inert(statement: str) -> bool:
    return bool(WAITS.search(statement) or _INERT.fullmatch(statement))
