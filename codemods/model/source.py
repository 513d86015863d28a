"""A file as rules see it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

from codemods.model.change import Change, Edit, Finding, Group, Place
from codemods.model.languages import BINARY, language_of_text

UTF8_BOM = b"\xef\xbb\xbf"
_BLOCK = 2048


def as_source_text(text: str) -> str:
    """A path or an option, in the form that `Source.text` would hold it."""
    return text.encode("utf-8", "surrogateescape").decode("latin-1")


def as_display_text(text: str) -> str:
    """A piece of `Source.text`, as a path or for a message."""
    return text if text.isascii() else text.encode("latin-1").decode("utf-8", "surrogateescape")


class Source:
    """`text` has one character for each byte, LF line ends and no BOM.

    So rules never meet an encoding or a line end. `edit` maps their offsets back to `data`.
    """

    def __init__(self, path: str, data: bytes, language: str = "", read_only: str = "") -> None:
        self.path = path
        if language:
            self.language = language
        self.read_only = read_only  # why the file cannot be written, and the remedy
        self._bom = len(UTF8_BOM) if data.startswith(UTF8_BOM) else 0
        self.text = data[self._bom :].decode("latin-1")
        self._has_returns = "\r" in self.text and self.language != BINARY
        if self._has_returns:
            self.data = data
            self.text = self.text.replace("\r\n", "\n").replace("\r", "\n")
        self._derived: dict[object, Any] = {}

    @cached_property
    def language(self) -> str:
        """Where the name does not tell, the text is examined, and only if someone asks."""
        return language_of_text(self.path, self.data)

    @cached_property
    def data(self) -> bytes:
        """The file's bytes. Most files are never edited, so they are held only once, as text."""
        return UTF8_BOM[: self._bom] + self.text.encode("latin-1")

    @cached_property
    def lowered(self) -> bytes:
        """For a search in any letter case. Bytes are lowered many times faster than text."""
        return self.text.encode("latin-1").lower()

    def derive[T](self, parse: Callable[[Self], T]) -> T:
        """`parse(self)`, computed once."""
        if parse not in self._derived:
            self._derived[parse] = parse(self)
        result: T = self._derived[parse]
        return result

    @cached_property
    def _newlines_before_block(self) -> list[int]:
        """Counting by blocks is many times faster than listing every line."""
        starts = range(0, len(self.text), _BLOCK)
        return list(
            accumulate((self.text.count("\n", at, at + _BLOCK) for at in starts), initial=0)
        )

    @cached_property
    def _crlf_offsets(self) -> list[int]:
        pairs = enumerate(re.finditer(b"\r\n", self.data) if self._has_returns else ())
        return [match.start() - self._bom - count for count, match in pairs]

    def byte_offset(self, offset: int) -> int:
        return self._bom + offset + bisect_left(self._crlf_offsets, offset)

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """The offset of the line's newline, or of the end of the text."""
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def next_line(self, offset: int) -> int:
        return min(self.line_end(offset) + 1, len(self.text))

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def place(self, offset: int) -> Place:
        block = min(offset, len(self.text)) // _BLOCK
        above = self._newlines_before_block[block] + self.text.count("\n", block * _BLOCK, offset)
        before = as_display_text(self.text[self.line_start(offset) : offset])
        return Place(self.path, above + 1, len(before) + 1)

    def _newline_near(self, offset: int) -> bytes:
        end = self.text.find("\n", offset)
        end = self.text.rfind("\n") if end < 0 else end
        return self.data[self.byte_offset(end) : self.byte_offset(end + 1)] if end >= 0 else b"\n"

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        data = text.encode("latin-1")
        if "\n" in text:
            data = data.replace(b"\n", self._newline_near(start))
        return Edit(self.path, self.byte_offset(start), self.byte_offset(end), data)

    def insert(self, offset: int, text: str) -> Edit:
        return self.edit(offset, offset, text)

    def insert_below(self, offset: int, lines: str) -> Edit:
        """Add `lines`, which end without a newline, below the line that holds `offset`."""
        return self.insert(self.line_end(offset), "\n" + lines)

    def delete_lines(self, start: int, end: int) -> Edit:
        """Delete the lines that hold `start` to `end`, and a blank line that would be doubled."""
        start, end = self.line_start(start), self.next_line(end)
        if self.text.endswith("\n\n", 0, start):
            if self.text.startswith("\n", end):
                end += 1
            elif end == len(self.text):
                start -= 1
        return self.edit(start, end)

    def change(
        self,
        offset: int,
        message: str,
        edits: Iterable[Edit] = (),
        ties: Iterable[Group] = (),
        needs: Iterable[Group] = (),
    ) -> Change:
        return Change(self.place(offset), message, tuple(edits), tuple(ties), tuple(needs))

    def finding(self, offset: int, message: str, blocks: Iterable[Group] = ()) -> Finding:
        return Finding(self.place(offset), message, tuple(blocks))
