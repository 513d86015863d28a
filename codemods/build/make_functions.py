"""Reads Make's expansions. A function's value is a variable of its own, named `@offset`."""

import re
from collections.abc import Iterator

from codemods.build.commands import CommandReader
from codemods.build.model import COMPUTED, Condition, Role, Span, Word, reference
from codemods.build.scanner import Piece, closing
from codemods.model.regex import regex

_FUNCTION = regex(r"([a-z-]+)[ \t]+")
# The roles of a function's first arguments. The others are passed on as its value.
_LEADING_ARGUMENTS = {
    "findstring": [Role.MATCHED, Role.MATCHED],
    "filter": [Role.MATCHED],
    "filter-out": [Role.FILTERED],
    "subst": [Role.FILTERED, Role.UNKNOWN],
    "patsubst": [Role.FILTERED, Role.NAME],
    "addprefix": [Role.NAME],
    "addsuffix": [Role.NAME],
    "foreach": [Role.NAME],
    "if": [Role.TESTED],
    "call": [Role.NAME, *[Role.UNKNOWN] * 9],
    **{name: [Role.PRINTED] * 99 for name in ("info", "warning", "error")},
}


class MakeReader(CommandReader):
    def expansion(self, start: int, end: int) -> tuple[str, int]:
        code = self.code
        if code[start] == "`" or code.startswith("$$", start):
            return super().expansion(start + (code[start] == "$"), end)
        if code[start + 1 : start + 2] not in ("(", "{"):
            name = code[start + 1 : min(start + 2, end)]
            return reference(name) if name.isalpha() else "$" + name, start + 1 + len(name)
        close = closing(code, start + 1, end)
        if function := _FUNCTION.match(code, start + 2, close):
            text = self._call(function[1], f"@{start}", function.end(), close)
        else:
            colon = self.find(":", start + 2, close)
            text = reference(self._text(start + 2, close if colon < 0 else colon))
            if colon >= 0 and code.startswith("%=", colon + 1):
                text = self._text(colon + 3, close).replace("%", text)
        return text, min(close + 1, end)

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        for piece in super().pieces(start, end):
            if "@" in piece.text:  # configure substitutes its variables for these.
                piece = piece._replace(text=re.sub(r"@(\w+)@", reference(r"\1"), piece.text))
            yield piece

    def find(self, mark: str, start: int, end: int) -> int:
        """The offset of a character outside all expansions, or -1."""
        pattern = re.compile(rf"\$[({{]|{mark}")
        while found := pattern.search(self.code, start, end):
            if found[0] == mark:
                return found.start()
            start = closing(self.code, found.end() - 1, end) + 1
        return -1

    def arguments(self, start: int, end: int) -> list[Span]:
        spans = []
        while (comma := self.find(",", start, end)) >= 0:
            spans.append((start, comma))
            start = comma + 1
        return [*spans, (start, end)]

    def _text(self, start: int, end: int) -> str:
        written = self.code[start:end]
        if "$" not in written:
            return written.strip()
        return "".join(piece.text for piece in self.nested(start, end))

    def _call(self, name: str, output: str, start: int, end: int) -> str:
        if name == "shell":
            self.read_commands(start, end, output)
            is_echoed = any(word.variable == output for word in self.words)
            return reference(output) if is_echoed else COMPUTED
        leading = _LEADING_ARGUMENTS.get(name, [])
        spans = self.arguments(start, end) if leading else [(start, end)]
        stored = self.template._replace(role=Role.STORED, variable=output, command=name, target="")
        for index, span in enumerate(spans):
            if index < len(leading):
                self.read_list(*span, stored._replace(role=leading[index], variable=""))
            else:
                self.read_list(*span, self._passed_on(stored, spans, index))
        if name == "call":
            return COMPUTED
        return self._value(name, reference(output), spans)

    def _passed_on(self, word: Word, spans: list[Span], index: int) -> Word:
        if word.command in ("wildcard", "realpath"):
            return word._replace(role=Role.SEARCHED)
        if word.command == "filter":
            return word._replace(role=Role.MATCHED)
        if word.command == "foreach" and index == 1:
            return word._replace(variable=self.code[slice(*spans[0])].strip())
        if word.command == "if":
            test, block = self.code[slice(*spans[0])], (spans[0][0], spans[-1][1])
            condition = Condition(word.source, test, index == 1, spans[0], spans[index], block)
            return word._replace(conditions=(condition,))
        return word

    def _value(self, name: str, value: str, spans: list[Span]) -> str:
        first = self.code[slice(*spans[0])].strip()
        if name == "addprefix":
            return self._text(*spans[0]) + value
        if name == "addsuffix":
            return value + self._text(*spans[0])
        if name == "patsubst" and first == "%" and spans[1:]:
            return self._text(*spans[1]).replace("%", value)
        return value
