"""CMake's commands, arguments and `if` blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.errors import Unreadable
from codemods.model.limits import check_nesting
from codemods.model.regex import regex
from codemods.model.source import Source

# These two follow their first `[`.
_BRACKET = r"(?P<equals>=*)\[.*?(?:\](?P=equals)\]|\Z)"
_BRACKET_COMMENT = _BRACKET.replace("equals", "in_comment")
_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"?'
# In these patterns each choice starts with a literal, which lets `re` skip the rest.
_LITERAL = rf"""\\.|{_QUOTED}|\[(?<![^ \t\n()"\]]\[){_BRACKET}"""
_OPAQUE = regex(rf"(\#(?:\[{_BRACKET_COMMENT}|[^\n]*)|{_LITERAL})", re.S)
# What decides where a command ends. The first choice takes most lists of arguments whole.
_MARK = regex(rf"""\([^()"\\\[]*(?:"[^"\\]*"[^()"\\\[]*)*\)|\(|\)|{_LITERAL}""", re.S)
_ARGUMENT = regex(rf'\[{_BRACKET}|{_QUOTED}|[()]|(?:[^ \t\n()"\\]+|\\.?|"[^"\n]{{0,256}}")+', re.S)
_LOOPS_AND_BODIES = ("function", "macro", "foreach", "while")
_LATER_PARTS = ("elseif", "else", "endif")
_OPENERS = {"if", "elseif", "else", *_LOOPS_AND_BODIES}
_CLOSERS = {*_LATER_PARTS, *(f"end{name}" for name in _LOOPS_AND_BODIES)}


class Argument(NamedTuple):
    value: str  # without quotes
    start: int  # the span, with quotes
    end: int
    is_quoted: bool = False


class Command:
    # Few commands open a block or are part of one, so the rest share these empty lists.
    body: Sequence[Command] = ()
    parts: Sequence[Command] = ()  # all the parts of its `if` block, from `if` to `endif`

    def __init__(self, name: str, start: int, parent: Command | None) -> None:
        self.name = name
        self.start = start
        self.end = start
        self.inside = ""  # the code between its parentheses
        # The `if`, `elseif`, `else`, loop or function whose body holds this command.
        self.parent = parent

    @cached_property
    def arguments(self) -> list[Argument]:
        """Read only when asked for, as most commands matter just for the blocks that they form."""
        base = self.end - 1 - len(self.inside)
        return [
            Argument(text[1:-1] if quoted else text, base + word.start(), base + word.end(), quoted)
            for word in _ARGUMENT.finditer(self.inside)
            for text, quoted in [(word[0], word[0][0] == '"')]
        ]

    @property
    def values(self) -> list[str]:
        return [argument.value for argument in self.arguments]

    @property
    def first(self) -> str:
        return self.arguments[0].value if self.arguments else ""

    @property
    def ancestors(self) -> Iterator[Command]:
        """Innermost first."""
        command = self.parent
        while command:
            yield command
            command = command.parent

    @property
    def branches(self) -> list[Command]:
        """The branches of `if` blocks that hold this command, innermost first."""
        return [command for command in self.ancestors if command.parts]

    def condition(self, source: Source) -> str:
        """The test of an `if` or `elseif`. Empty for `else`."""
        if self.name == "else" or not self.arguments:
            return ""
        return source.derive(code_of)[self.arguments[0].start : self.arguments[-1].end]


def code_of(source: Source) -> str:
    """The text with its comments blanked."""
    pieces = _OPAQUE.split(source.text)
    # The two groups that count a bracket's equals signs come after each match.
    del pieces[3::4], pieces[2::3]
    pieces[1::2] = [" " * len(piece) if piece[0] == "#" else piece for piece in pieces[1::2]]
    return "".join(pieces)


def commands_of(source: Source) -> list[Command]:
    commands: list[Command] = []
    open_blocks: list[_Block] = []
    code = source.derive(code_of)
    depth, first, previous = 0, 0, 0
    for mark in _MARK.finditer(code):
        start, end = mark.span()
        if code[start] == "(":
            if depth:
                check_nesting(depth := depth + 1, start)
            elif words := code[previous:start].rsplit(None, 1):
                at = code.rindex(words[-1], previous, start)
                commands.append(_nest(words[-1].lower(), at, open_blocks))
                depth, first = 1, start + 1
        if depth and code[start] in "()" and code[end - 1] == ")":
            depth -= 1
            if not depth:
                commands[-1].end, commands[-1].inside = end, code[first : end - 1]
        previous = end
    if depth:
        raise Unreadable(f"`{commands[-1].name}(` is never closed", commands[-1].start)
    if open_blocks:
        block = open_blocks[-1].command
        raise Unreadable(f"`{block.name}` is never ended", block.start)
    return commands


class _Block:
    """One that is still open. It fills the lists that its command shows."""

    def __init__(self, command: Command, parts: list[Command]) -> None:
        self.command = command
        self.parts = parts
        self.body: list[Command] = []
        command.body = self.body


def _nest(name: str, start: int, open_blocks: list[_Block]) -> Command:
    parts: list[Command] = []
    if name in _CLOSERS:
        if not open_blocks or (name in _LATER_PARTS) != bool(open_blocks[-1].parts):
            raise Unreadable(f"`{name}` matches nothing", start)
        parts = open_blocks.pop().parts
    command = Command(name, start, open_blocks[-1].command if open_blocks else None)
    if open_blocks and name not in _CLOSERS:
        open_blocks[-1].body.append(command)
    if name == "if" or parts:
        command.parts = parts
        parts.append(command)
    if name in _OPENERS:
        open_blocks.append(_Block(command, parts))
        check_nesting(len(open_blocks), start)
    return command


def inside(source: Source, block: Command) -> Iterator[Command]:
    """The commands in the body of a function or a loop, at any depth."""
    commands = source.derive(commands_of)
    first = bisect_right(commands, block.start, key=lambda command: command.start)
    later = map(commands.__getitem__, range(first, len(commands)))
    return takewhile(lambda command: command.parent is not block.parent, later)


def argument_at(source: Source, offset: int) -> tuple[Command | None, Argument | None]:
    commands = source.derive(commands_of)
    index = bisect_right(commands, offset, key=lambda command: command.start) - 1
    if index < 0 or offset >= commands[index].end:
        return None, None
    arguments = commands[index].arguments
    position = bisect_right(arguments, offset, key=lambda argument: argument.start) - 1
    return commands[index], arguments[position] if position >= 0 else None


def delete_span(source: Source, start: int, end: int) -> Edit:
    """Delete whole commands, with their lines if nothing else is on them."""
    code = source.derive(code_of)
    rest = code[source.line_start(start) : start] + code[end : source.line_end(end)]
    return source.edit(start, end) if rest.strip() else source.delete_lines(start, end)


def delete_commands(source: Source, commands: list[Command]) -> list[Edit]:
    """Delete commands (an `if` stands for its block), and the blocks that they leave empty."""
    gone = set(commands)
    pending = sorted(commands, key=lambda command: command.start)
    edits = []
    while pending:
        command = pending.pop()
        edits.append(delete_span(source, command.start, (command.parts or [command])[-1].end))
        if not (command.parent and (parts := command.parent.parts)):
            continue
        kept = list(parts[:-1])
        while kept and gone.issuperset(kept[-1].body):
            kept.pop()
        if not kept and parts[0] not in gone:
            gone.add(parts[0])
            pending.append(parts[0])
        elif kept and len(kept) < len(parts) - 1:
            first_empty = source.line_start(parts[len(kept)].start)
            edits.append(source.edit(first_empty, source.line_start(parts[-1].start)))
        elif len(kept) == 2 and kept[1].name == "else" and gone.issuperset(kept[0].body):
            # Only the `else` has anything left, so it becomes the `if`.
            test = kept[0].condition(source)
            test = f"NOT {test}" if len(kept[0].arguments) == 1 else f"NOT ({test})"
            edits.append(
                source.edit(source.line_start(kept[0].start), source.line_start(kept[1].start))
            )
            edits.append(source.edit(kept[1].start, kept[1].end, f"if({test})"))
    return edits
