"""Splits shell commands, and the text of Make, into words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.build.flags import is_spaced_path
from codemods.model.regex import regex

_TOKEN = regex(
    r"(?P<space>(?:[ \t]|\\\n)+)|(?P<operator>&&|\|\||\d?>&\d|[;|&\n()])|(?P<quote>[\"'])"
    r"|(?P<dollar>\$|`)|(?P<bracket>[\[\],])|(?P<text>\\.?|[^\s;|&()\"'$`\[\],\\]+|.)",
    re.S,
)


class Piece(NamedTuple):
    """A word, or one of the words inside quotes. It may also be an operator."""

    start: int
    end: int
    text: str
    starts_word: bool = True
    is_operator: bool = False


def closing(code: str, opening: int, end: int) -> int:
    """The offset of what closes the parenthesis or brace at `opening`, or else `end`."""
    opener, depth = code[opening], 0
    for mark in re.compile("[()]" if opener == "(" else "[{}]").finditer(code, opening, end):
        depth += 1 if mark[0] == opener else -1
        if not depth:
            return mark.start()
    return end


class Scanner:
    """Quotes do not hold words together here, since a quoted list of flags is still a list."""

    def __init__(self, code: str, has_m4_quotes: bool = False) -> None:
        self.code = code
        self._has_m4_quotes = has_m4_quotes

    def expansion(self, start: int, end: int) -> tuple[str, int]:
        """The text for the `$` or the backtick at `start`, and where the expansion ends."""
        raise NotImplementedError

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        first, text, starts_word = -1, "", True
        for kind, begin, stop, value in self._tokens(start, end):
            if kind == "text":
                first, text = begin if first < 0 else first, text + value
                continue
            if text:
                yield Piece(*self._without_outer_quotes(first, begin), text, starts_word)
            starts_word = kind != "inner space" or (starts_word and first < 0)
            first, text = -1, ""
            if kind == "operator":
                yield Piece(begin, stop, value, is_operator=True)

    def _tokens(self, position: int, end: int) -> Iterator[tuple[str, int, int, str]]:
        """Each token's kind, span and value. The last is a space."""
        quote, is_path = "", False
        while position < end and (token := _TOKEN.match(self.code, position, end)):
            kind, value, start, position = token.lastgroup or "", token[0], position, token.end()
            if kind == "dollar":
                value, position = self.expansion(start, end)
            elif kind == "quote":
                quote = "" if quote == value else quote or value
                inside = self.code[position : max(self.code.find(value, position, end), 0)]
                value, is_path = "", bool(quote) and is_spaced_path(inside)
            is_plain = kind == "bracket" and (quote or not self._has_m4_quotes)
            if kind in ("dollar", "quote") or is_plain or (is_path and quote):
                kind = "text"
            elif kind != "text":
                kind = "inner space" if quote else "space" if kind == "space" else "operator"
            yield kind, start, position, value
        yield "space", end, end, ""

    def _without_outer_quotes(self, start: int, end: int) -> tuple[int, int]:
        """A quote stays in the span only if its partner is inside the word too."""
        for quote in "\"'":
            if self.code.find(quote, start, end) < 0:
                continue
            written = self.code[start:end]
            is_odd = written.count(quote) % 2
            is_wrapped = written.count(quote) == len("''") and written[0] == written[-1] == quote
            if written.startswith(quote) and (is_odd or is_wrapped):
                start += 1
            if written.endswith(quote) and (is_wrapped or (is_odd and written[0] != quote)):
                end -= 1
        return start, end
