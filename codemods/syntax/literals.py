"""The string literals of Python and Starlark, and the C++ inside them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from codemods.model.change import Edit, Place
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP
from codemods.model.regex import Regex, regex
from codemods.model.source import Source
from codemods.syntax.lists import remove_element
lazy from codemods.syntax.python import find_literals, find_literals_at

# Stands for an f-string's `{expression}`.
PLACEHOLDER = "_python_"

_ESCAPES = {"n": "\n", "t": "\t", "r": " ", "\\": "\\", '"': '"', "'": "'", "\n": ""}
_LOOKS_LIKE_CODE = regex(
    r"^[ \t]*#[ \t]*(?:(?:include|import)[ \t]*[<\"A-Z]|define\b|if\b|pragma\b)"
    r"|(?:[;{}]|\*/)[ \t]*(?://.*)?$",
    re.M,
)


class Part(NamedTuple):
    """One quoted piece. Adjacent pieces make one literal."""

    start: int  # the span between the quotes
    end: int
    prefix: str
    quote: str
    fields: tuple[tuple[int, int], ...] = ()  # the spans of an f-string's expressions


class Element(NamedTuple):
    """The item of a list, tuple or set that holds a literal."""

    start: int
    end: int
    siblings: str  # the code of the whole list
    is_pair: bool  # one of two in a tuple
    is_literal: bool  # the item is the literal and nothing more


class Literal(NamedTuple):
    parts: tuple[Part, ...]
    element: Element | None
    # The keywords, variables, keys and functions that the literal is given to, innermost first.
    receivers: tuple[str, ...]
    # The test of each `if` around it, and whether it is in the branch for true.
    conditions: tuple[tuple[str, bool], ...]
    call: str  # the code of the innermost call that takes it as a keyword argument

    def moved(self, origin: Callable[[int], int]) -> Literal:
        """The same literal in another text. `origin` gives the offset there."""
        shift = origin(self.parts[0].start) - self.parts[0].start
        parts = tuple(
            part._replace(
                start=part.start + shift,
                end=part.end + shift,
                fields=tuple((start + shift, end + shift) for start, end in part.fields),
            )
            for part in self.parts
        )
        element = self.element
        element = element and element._replace(start=element.start + shift, end=element.end + shift)
        return self._replace(parts=parts, element=element)


class Fragment(Source):
    """A literal's value, as a source whose edits land in the file around it."""

    def __init__(self, host: Source, literal: Literal) -> None:
        self.host = host
        self.literal = literal
        # For each run of the value: where it starts there, and its span in the host.
        self._starts: list[int] = []
        self._spans: list[tuple[int, int, Part]] = []
        pieces, length = [], 0
        for part in literal.parts:
            for start, end, value in _decode(host.text, part):
                if value:
                    self._starts.append(length)
                    self._spans.append((start, end, part))
                    pieces.append(value)
                    length += len(value)
        super().__init__(host.path, "".join(pieces).encode("latin-1"), CPP, host.read_only)

    @property
    def is_code(self) -> bool:
        return bool(_LOOKS_LIKE_CODE.search(self.text))

    def _locate(self, offset: int, is_end: bool = False) -> tuple[int, Part]:
        if not self._spans:
            return self.literal.parts[0].start, self.literal.parts[0]
        index = max(bisect_right(self._starts, offset - is_end) - 1, 0)
        start, end, part = self._spans[index]
        run_end = self._starts[index + 1] if index + 1 < len(self._starts) else len(self.text)
        return end if offset >= run_end else min(start + offset - self._starts[index], end), part

    def place(self, offset: int) -> Place:
        return self.host.place(self._locate(offset)[0])

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        first, part = self._locate(start)
        last, last_part = self._locate(end, is_end=True) if end > start else (first, part)
        if PLACEHOLDER in text or (part.prefix, part.quote) != (last_part.prefix, last_part.quote):
            raise Unreadable("the C++ to change is spread over unlike strings", start)
        if not text and (first, last) == (part.start, part.end) and len(self.literal.parts) > 1:
            # A whole piece goes, so its quotes and its line go too.
            first -= len(part.prefix + part.quote)
            last += len(part.quote)
            line = self.host.text[self.host.line_start(first) : self.host.line_end(last)]
            if line.strip() == self.host.text[first:last]:
                return self.host.edit(self.host.line_start(first), self.host.next_line(last))
        return self.host.edit(first, last, self._encode(text, part, start, self.host.text[last]))

    def _encode(self, text: str, part: Part, offset: int, following: str) -> str:
        if "f" in part.prefix or "{{" in self.text:
            text = text.replace("{", "{{").replace("}", "}}")
        is_short = len(part.quote) == 1
        if "r" in part.prefix:
            if part.quote in text or (is_short and "\n" in text):
                raise Unreadable("its raw string cannot hold the new C++", offset)
            return text
        text = text.replace("\\", "\\\\")
        if is_short:
            return text.replace(part.quote, "\\" + part.quote).replace("\n", "\\n")
        runs_on = following == part.quote[0] and text.endswith(following)
        return text[:-1] + "\\" + following if runs_on else text

    def remove_element(self) -> Edit:
        assert self.literal.element
        start, end, _, is_pair, _ = self.literal.element
        return remove_element(self.host, start, end, keep_comma=is_pair)


def _decode(text: str, part: Part) -> list[tuple[int, int, str]]:
    special = [] if "r" in part.prefix else [r"\\[ntr\\\"'\n]"]
    special += [r"\{\{|\}\}"] if "f" in part.prefix else []
    pattern = re.compile("|".join(special) or "(?!)")
    runs, position = [], part.start
    for field_start, field_end in (*part.fields, (part.end, part.end)):
        for match in pattern.finditer(text, position, field_start):
            runs.append((position, match.start(), text[position : match.start()]))
            runs.append((*match.span(), _ESCAPES.get(match[0][1], match[0][1])))
            position = match.end()
        runs.append((position, field_start, text[position:field_start]))
        runs.append((field_start, field_end, PLACEHOLDER if field_end > field_start else ""))
        position = field_end
    return runs


class _Fragments:
    """The strings of one file that were asked for so far. Each is made only once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_start: dict[int, Fragment] = {}
        self._by_pattern: dict[str, list[Fragment]] = {}

    def among(self, literals: Iterable[Literal]) -> list[Fragment]:
        found = {literal.parts[0].start: literal for literal in literals}
        for start in found.keys() - self._by_start.keys():
            self._by_start[start] = Fragment(self._source, found[start])
        return [self._by_start[start] for start in found]

    def beside(self, pattern: Regex) -> list[Fragment]:
        if pattern.pattern not in self._by_pattern:
            offsets = [match.start() for match in pattern.finditer(self._source.text)]
            self._by_pattern[pattern.pattern] = self.among(find_literals_at(self._source, offsets))
        return self._by_pattern[pattern.pattern]


def fragments_of(source: Source) -> list[Fragment]:
    """Every string but docstrings. This loads LibCST."""
    return source.derive(_Fragments).among(find_literals(source))


def fragments_with(source: Source, pattern: Regex) -> list[Fragment]:
    """The strings of at least those statements that hold the pattern. The rest is not parsed."""
    return source.derive(_Fragments).beside(pattern) if pattern.search(source.text) else []


def outside_comments(source: Source, needles: str) -> bool:
    """Whether a pattern may occur in a string. If not, the file need not be parsed."""
    for match in re.finditer(needles, source.text):
        before = source.text[source.line_start(match.start()) : match.start()]
        if not re.match(r"\s*#(?!\s*(?:include|import|define|if|elif|pragma)\b)", before):
            return True
    return False


def code_in(source: Source) -> list[Source]:
    """A C++ file itself, or the C++ in a Python file's strings."""
    if source.language == CPP:
        return [source]
    return [fragment for fragment in source.derive(fragments_of) if fragment.is_code]
