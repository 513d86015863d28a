"""The statements of a Python file, found without a parser.

This is many times faster than LibCST, so it decides which few statements LibCST has to see.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from codemods.model.limits import MAX_PYTHON_NESTING, check_nesting
from codemods.model.regex import regex
from codemods.model.source import Source

NAME = r"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
_OPAQUE = regex(
    r"""(\#[^\n]*
    | \"\"\"[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:\"\"\")?
    | '''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:''')?
    | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
    | '[^'\\\n]*(?:\\.[^'\\\n]*)*'?
    | \\\n)""",
    re.X | re.S,
)
_DOCSTRING = regex(r'[rRuU]?" *"\s*')
_NOT_A_BRACKET = {each: None for each in range(256) if chr(each) not in "()[]{}\n"}
_BRACKETS = _NOT_A_BRACKET | str.maketrans("[]{}", "()()")


@dataclass(eq=False)
class Statement:
    """A logical line, and the block below it."""

    line: int  # where its first line starts
    start: int
    end: int  # of the logical line, before its newline
    parent: Statement | None = None
    block: list[Statement] = field(default_factory=list)

    @property
    def block_end(self) -> int:
        return self.block[-1].block_end if self.block else self.end


def code_of(source: Source) -> str:
    """The text with comments, continuations and the insides of strings blanked."""
    pieces = _OPAQUE.split(source.text)
    pieces[1::2] = [
        '"' + " " * (len(piece) - 2) + '"' if piece[0] in "\"'" and piece[1:] else " " * len(piece)
        for piece in pieces[1::2]
    ]
    return "".join(pieces)


def logical_lines(source: Source) -> list[Statement]:
    """All statements in the order of the file, whatever their depth."""
    code = source.derive(code_of)
    found: list[Statement] = []
    around: list[Statement] = []
    position = depth = 0
    for line, brackets in zip(code.split("\n"), code.translate(_BRACKETS).split("\n"), strict=True):
        end = position + len(line)
        if depth > 0:
            found[-1].end = end
        elif text := line.lstrip():
            indent = len(line) - len(text)
            while around and around[-1].start - around[-1].line >= indent:
                around.pop()
            found.append(
                Statement(position, position + indent, end, around[-1] if around else None)
            )
            if around:
                around[-1].block.append(found[-1])
            around.append(found[-1])
            check_nesting(len(around), position, MAX_PYTHON_NESTING)
        if brackets:
            depth = max(depth + 2 * brackets.count("(") - len(brackets), 0)
        position = end + 1
    return found


def top_level(source: Source) -> list[Statement]:
    return [statement for statement in source.derive(logical_lines) if not statement.parent]


def statement_at(source: Source, offset: int) -> Statement | None:
    statements = source.derive(logical_lines)
    index = bisect_right(statements, offset, key=lambda statement: statement.line) - 1
    return statements[index] if index >= 0 and offset <= statements[index].end else None


def same_scope(code: str, block: Sequence[Statement]) -> Iterator[Statement]:
    """The statements of a block, and those in its `if`, `try` and similar blocks."""
    for statement in block:
        yield statement
        if statement.block and not code.startswith(
            ("def ", "class ", "async def "), statement.start
        ):
            yield from same_scope(code, statement.block)


def is_prose(source: Source, offset: int) -> bool:
    """Whether the offset lies in a comment or a docstring."""
    code, statement = source.derive(code_of), statement_at(source, offset)
    if not statement or _DOCSTRING.fullmatch(code, statement.start, statement.end):
        return True
    return code[offset] == " " and code.count('"', statement.start, offset) % 2 == 0
