"""Finds the statements that may name a variable, without reading their words."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.build.model import CLOSE, OPEN, Statement
from codemods.build.readers import statement_at
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.words import words_in

_IN_NAME = regex(r"\w")
# Listing the words of a build costs about as much as searching its text this many times.
_SEARCHES_WITHOUT_INDEX = 20


class _Needle(NamedTuple):
    """Many variables share one, as all the arguments of a function share its name."""

    text: str
    is_whole: bool = False
    is_function: bool = False  # CMake ignores the letter case of a function's name.
    skips_reads: bool = False


class Variables:
    """Answers for the files of one build. A file that cannot be understood is passed over."""

    def __init__(self, files: Iterable[Source]) -> None:
        self._files = list(files)
        self._found: dict[_Needle, list[Statement]] = {}

    def statements_naming(self, variable: str, sets_it: bool) -> list[Statement]:
        name, mark, _ = variable.partition("#")
        text = max(name.replace(OPEN, CLOSE).split(CLOSE), key=len)
        needle = _Needle(text, text == name, bool(mark), sets_it and text == variable)
        return self._statements_with(needle) if text else []

    def function_heads(self) -> list[Statement]:
        needles = (_Needle(word, True, True) for word in ("function", "macro"))
        return [each for needle in needles for each in self._statements_with(needle) if each.binds]

    def _statements_with(self, needle: _Needle) -> list[Statement]:
        if needle not in self._found:
            self._found[needle] = _search(needle, self._files_for(needle))
        return self._found[needle]

    def _files_for(self, needle: _Needle) -> Sequence[Source]:
        is_word = needle.is_whole and needle.text.isascii() and needle.text.isidentifier()
        if is_word and len(self._found) > _SEARCHES_WITHOUT_INDEX and len(self._files) > 1:
            return self._by_word.get(needle.text.lower(), ())
        return self._files

    @cached_property
    def _by_word(self) -> dict[str, list[Source]]:
        files = defaultdict(list)
        for source in self._files:
            for word in source.derive(_ascii_words):
                files[word].append(source)
        return files


def _search(needle: _Needle, files: Iterable[Source]) -> list[Statement]:
    found: list[Statement | None] = []
    for source in files:
        is_lowered = needle.is_function and source.language == CMAKE
        text = source.derive(_lowered) if is_lowered else source.text
        if needle.text in text:
            with contextlib.suppress(Unreadable):
                found += [statement_at(source, offset) for offset in _offsets(text, needle)]
    return list(filter(None, dict.fromkeys(found)))


def _ascii_words(source: Source) -> set[str]:
    return words_in(source.text.encode("ascii", "replace").decode().lower())


def _lowered(source: Source) -> str:
    return source.text.lower()


def _offsets(text: str, needle: _Needle) -> Iterator[int]:
    end = 0
    while (at := text.find(needle.text, end)) >= 0:
        end = at + len(needle.text)
        is_part = needle.is_whole and _IN_NAME.search(text[at - 1 : at] + text[end : end + 1])
        if not is_part and not (needle.skips_reads and text.endswith(("$", "${", "$("), 0, at)):
            yield at
