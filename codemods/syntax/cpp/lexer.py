"""Tells code from comments, literals and directives.

The result is the text again, at the same offsets, with parts blanked. Everything above works on
that with plain regular expressions, so Python never loops over single tokens.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source

WORD = r"[A-Za-z0-9_$\x80-\xff]"
IDENTIFIER = rf"[A-Za-z_$\x80-\xff]{WORD}*"
WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$" + bytes(
    range(128, 256)
).decode("latin-1")
_IN_WORDS = frozenset(WORD_CHARACTERS)
# The start of a statement is looked for at most this many characters back.
WINDOW = 512

# Each alternative starts with a literal character, which lets `re` skip the code between them.
_OPAQUE = regex(
    r"""(
      //[^\n]*(?:(?<=\\)\n[^\n]*)*
    | /\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?
    | "(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\"]{0,16})\(.*?(?:\)\2"|\Z)
    | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
    | '(?:(?<![0-9A-Fa-f]')|(?<=u8')|(?<=case'))(?:[^'\\\n]|\\.){1,16}'  # not a digit separator
    | \\[ \t]*\n
    )""",
    re.X | re.S | re.A,
)
_DIRECTIVE = regex(r"#[ \t]*(\w*)[^\n]*")
_SPACE = " \t\n\f\v"
_NOT_SPACE = regex(f"[^{_SPACE}]")
_BRACKET = regex(r"[()\[\]{}]")
# One character class at the start lets `re` skip the text between brackets.
_NESTING = regex(r"[-()\[\]{}<>](?:(?<=-)>|(?<=<)<|(?<=[<>])=|(?<!-))")


class Directive(NamedTuple):
    keyword: str
    start: int  # of the `#`
    argument: int  # just past the keyword
    end: int  # of the logical line, before its newline


def tokens(text: str) -> list[str]:
    """Runs of code at the even indexes. Comments, literals and splices at the odd ones."""
    pieces = _OPAQUE.split(text)
    del pieces[2::3]  # the delimiters of raw strings
    return pieces


def blank_opaque(text: str) -> str:
    """Blank comments, splices and the insides of literals."""
    pieces = tokens(text)
    pieces[1::2] = [
        '"' + " " * (len(piece) - 2) + '"' if piece[0] in "\"'" and piece[1:] else " " * len(piece)
        for piece in pieces[1::2]
    ]
    return "".join(pieces)


def scan_directives(blanked: str) -> list[Directive]:
    return [
        Directive(match[1], start, match.end(1), match.end())
        for match in _DIRECTIVE.finditer(blanked)
        if blanked[(start := match.start()) - 1] == "\n"
        or not blanked[blanked.rfind("\n", 0, start) + 1 : start].strip()
    ]


def code_of(source: Source) -> str:
    """The code and the directives."""
    return blank_opaque(source.text)


def directives_of(source: Source) -> list[Directive]:
    return scan_directives(source.derive(code_of))


def statements_of(source: Source) -> str:
    """The code alone, with the directives blanked too."""
    pieces: list[str] = []
    code, position = source.derive(code_of), 0
    for directive in source.derive(directives_of):
        pieces += (code[position : directive.start], " " * (directive.end - directive.start))
        position = directive.end
    return "".join([*pieces, code[position:]])


def is_word_at(code: str, offset: int) -> bool:
    return 0 <= offset < len(code) and code[offset] in WORD_CHARACTERS


def occurrences(code: str, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """The offsets of `word` as a whole identifier."""
    while (start := code.find(word, start, end)) >= 0:
        after = start + len(word)
        if code[after : after + 1] not in _IN_WORDS and code[start - 1 : start] not in _IN_WORDS:
            yield start
        start = after


def skip_space(code: str, offset: int) -> int:
    match = _NOT_SPACE.search(code, offset)
    return match.start() if match else max(offset, len(code))


def skip_space_back(code: str, offset: int) -> int:
    """The end of the token before `offset`."""
    while offset > 0 and code[offset - 1] in _SPACE:
        floor = max(0, offset - 128)  # a blanked comment is long, so it is passed in strides
        offset = floor + len(code[floor:offset].rstrip(_SPACE))
    return offset


def token_before(code: str, offset: int) -> tuple[str, int]:
    """The word, `::`, `->` or single character before `offset`, and where it starts."""
    start = end = skip_space_back(code, offset)
    while is_word_at(code, start - 1):
        start -= 1
    if start == end:
        start = max(0, end - (2 if code.endswith(("::", "->"), 0, end) else 1))
    return code[start:end], start


def statement_before(code: str, offset: int) -> str:
    floor = max(0, offset - WINDOW)
    return code[max(floor - 1, *(code.rfind(c, floor, offset) for c in ";{}")) + 1 : offset]


def closing(code: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`, or the end of the code."""
    depth = 0
    for match in _BRACKET.finditer(code, opening):
        depth += 1 if match[0] in "([{" else -1
        if depth == 0:
            return match.start()
    return len(code)


def opening(code: str, closer: int) -> int:
    """The offset of the bracket that the one at `closer` closes, or 0."""
    close = code[closer]
    open_ = "([{<"[")]}>".index(close)]
    depth, position = 1, closer
    while depth and (start := code.rfind(open_, 0, position)) >= 0:
        depth += code.count(close, start, position) - 1
        position = start
    return 0 if depth else position


def flatten(code: str) -> str:
    """Blank what stands inside brackets of every kind, template arguments included."""
    if "operator" in code:
        code = re.sub(
            r"\boperator\s*(?:\(\s*\)|\[\s*\]|[-+*/%^&|~!=<>,]+)",
            lambda match: "operator".ljust(len(match[0]), "_"),
            code,
        )
    pieces, position, depth, angles = [], 0, 0, 0
    for match in _NESTING.finditer(code):
        token, was_nested = match[0], depth or angles
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
        elif token == "<" and not depth:
            angles += 1
        elif token == ">" and not depth:
            angles = max(angles - 1, 0)
        if not was_nested and (depth or angles):
            pieces.append(code[position : match.end()])
            position = match.end()
        elif was_nested and not (depth or angles):
            pieces.append(" " * (match.start() - position))
            position = match.start()
    rest = code[position:]
    return "".join([*pieces, " " * len(rest) if depth or angles else rest])


def split_arguments(code: str, start: int, end: int) -> list[tuple[int, int]]:
    """The spans, without their outer space, of the comma-separated items in a range."""
    inner = code[start:end]
    flat = flatten(inner)
    if flat.count("<") > flat.replace("->", "").count(">"):  # a comparison, not a template
        flat = flatten(inner.replace("<", " "))
    spans = []
    for item in flat.split(","):
        first, last = skip_space(code, start), skip_space_back(code, start + len(item))
        if first < last:
            spans.append((first, last))
        start += len(item) + 1
    return spans


def spliced_words(text: str) -> Iterator[tuple[int, str]]:
    """Each identifier that a backslash and a newline cut in two, with the offset of the cut."""
    for splice in re.finditer(r"\\\n(?<=\w\\\n)(\w+)", text, re.A):
        yield splice.start(), token_before(text, splice.start())[0] + splice[1]
