"""Gives each build file to the reader for its system."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import takewhile

from codemods.build.model import Condition, Statement, Word
from codemods.model import languages
from codemods.model.errors import Unreadable
from codemods.model.regex import Regex
from codemods.model.source import Source
lazy from codemods.build import python

_READERS = {
    languages.CMAKE: "cmake",
    languages.MAKE: "make",
    languages.SHELL: "shell",
    languages.AUTOCONF: "shell",
    languages.MESON: "meson",
    languages.MSBUILD: "msbuild",
    languages.PYTHON: "python",
    languages.STARLARK: "python",
}
# Blank lines and an empty first branch may stand between a test and what it controls.
_MAX_LINES_TO_BODY = 5


def _statements(source: Source) -> Sequence[Statement] | Unreadable:
    reader = import_module(f"codemods.build.{_READERS.get(source.language, 'text')}")
    try:
        statements: Sequence[Statement] = reader.statements_of(source)
    except Unreadable as reason:
        return reason
    return statements


def statements_of(source: Source) -> Sequence[Statement]:
    """Raises `Unreadable`, each time it is asked, for a file that cannot be understood."""
    statements = source.derive(_statements)
    if isinstance(statements, Unreadable):
        raise statements
    return statements


def statements_with(source: Source, pattern: Regex) -> Iterator[Statement]:
    """The statements whose text holds the pattern. A file without it is not parsed."""
    if source.language in languages.PYTHON_LANGUAGES:
        if pattern.search(source.text):
            yield from python.statements_with(source, pattern)
        return
    position = 0
    while match := pattern.search(source.text, position):
        statement = statement_at(source, match.start())
        position = max(match.end(), statement.end if statement else 0)
        if statement:
            yield statement


def statement_at(source: Source, offset: int) -> Statement | None:
    """Python's statements are strings with offsets of their own, so none is found there."""
    if source.language == languages.CPP or source.language in languages.PYTHON_LANGUAGES:
        return None
    statements = statements_of(source)
    index = bisect_right(statements, offset, key=lambda each: each.start) - 1
    return statements[index] if index >= 0 and offset < statements[index].end else None


def word_at(source: Source, start: int, end: int) -> Word | None:
    """The innermost word that overlaps the end of a span."""
    statement = statement_at(source, start)
    words = (w for w in statement.words if w.start < end and start < w.end) if statement else ()
    return max(words, key=lambda word: (word.start, -word.end), default=None)


def words_with(source: Source, pattern: Regex) -> Iterator[Word]:
    """The words that hold the pattern as they are written."""
    for statement in statements_with(source, pattern):
        yield from (word for word in statement.words if pattern.search(word.written))


def _from(source: Source, offset: int) -> Iterator[Statement]:
    """The statement that holds the offset, and those after it."""
    statements = statements_of(source)
    first = max(bisect_right(statements, offset, key=lambda each: each.start) - 1, 0)
    return (statements[index] for index in range(first, len(statements)))


def words_in(source: Source, start: int, end: int) -> list[Word]:
    """The words within a span of the file."""
    if start == end:
        return []
    statements = takewhile(lambda statement: statement.start < end, _from(source, start))
    return [word for each in statements for word in each.words if start <= word.start < end]


def controlled_by(test: Word) -> Iterator[tuple[Word, Condition]]:
    """The words that take effect only if the test, which holds this word, comes out one way."""

    def headed(conditions: Iterable[Condition]) -> list[Condition]:
        return [each for each in conditions if each.head[0] <= test.start < each.head[1]]

    yield from ((word, each) for word in test.statement.words for each in headed(word.conditions))
    if test.source.language == languages.CPP:  # A Python string has no statements after it.
        return
    end = 0
    for index, statement in enumerate(_from(test.source, test.statement.start)):
        for condition in headed(statement.conditions):
            end = condition.block[1]
            yield from ((word, condition) for word in statement.words)
        if statement.start >= end and index >= _MAX_LINES_TO_BODY:
            return
