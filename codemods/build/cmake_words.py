"""Splits the arguments of a CMake command into words, through lists and generator expressions."""

import re
from collections.abc import Iterator, Sequence

from codemods.build.cmake_commands import Meaning, with_references
from codemods.build.conditions import language_condition
from codemods.build.flags import is_spaced_path
from codemods.build.model import Condition, Role, Statement, Word, reference
from codemods.model.regex import regex
from codemods.syntax.cmake import Argument, Command

_PLAIN = regex(r"[^\s;<>\"\[]*")
_WORD = r"(?:\$\{[^\s{}]*\}|\$(?!<)|\\[^\n\"]|[^\s;\"$\\%s])+"
_OUTSIDE = regex(r"\$<|" + _WORD % "")
_INSIDE = regex(r"\$<|[>,]|" + _WORD % ">,")
_NAME = regex(r"(\w+|\$\{\w+\}):")
_TRANSPARENT = r"(?:BUILD|INSTALL)(?:_LOCAL)?_INTERFACE|LINK_\w+|\w+_LINK|TARGET_OBJECTS|[01]"


class _Expression:
    """A generator expression that is still open."""

    def __init__(self, start: int, name: str) -> None:
        self.start = start
        self.name = name  # empty where a nested expression is its condition
        self.payload = 0  # where its value starts; 0 while its condition is being read
        self.test = ""
        self.holds = True

    @property
    def role(self) -> Role | None:
        """What it does with the words inside it. None if it passes them on."""
        if self.payload:
            return None
        if re.fullmatch(r"TARGET_\w*(?:FILE\w*|DLLS)", self.name):
            return Role.COPIED
        return Role.QUERIED if self.name == "TARGET_PROPERTY" else Role.TESTED


def words_in(statement: Statement, command: Command, meanings: Sequence[Meaning]) -> Iterator[Word]:
    # An unquoted generator expression may span several arguments.
    open_expressions: list[_Expression] = []
    for argument, meaning in zip(command.arguments, meanings, strict=True):
        value, source = argument.value, statement.source
        is_whole = _PLAIN.fullmatch(value) or is_spaced_path(value)
        is_spaced = not is_whole and argument.is_quoted and re.search(r"[^;\s]\s+\S", value)
        text = with_references(value) if is_whole else ""
        is_variable = meaning.is_variable and not argument.is_quoted and text == value
        word = Word(
            statement,
            *_inside(argument),
            reference(text) if is_variable else meaning.prefix + text,
            meaning.role,
            meaning.variable,
            meaning.target,
            command.name,
            (Condition(source, language_condition(meaning.language)),) if meaning.language else (),
            meaning.is_in_line or bool(is_spaced),
            meaning.is_single,
            meaning.keyword,
        )
        if not is_whole or open_expressions:
            yield from _pieces(word, meaning.prefix, open_expressions)
        elif text:
            yield word


def _inside(argument: Argument) -> tuple[int, int]:
    is_bracket = argument.value.startswith("[") and not argument.is_quoted
    bracket = re.match(r"\[=*\[", argument.value) if is_bracket else None
    width = bracket.end() if bracket else int(argument.is_quoted)
    return argument.start + width, argument.end - width


def _pieces(whole: Word, prefix: str, expressions: list[_Expression]) -> Iterator[Word]:
    text, position = whole.source.text, whole.start
    while token := (_INSIDE if expressions else _OUTSIDE).search(text, position, whole.end):
        position = token.end()
        if token[0] == "$<":
            position = _open(text, token.start(), expressions)
        elif expressions and token[0] in ">,":
            position = _advance(text, token, expressions)
        else:
            piece = whole.at(token.start(), position, prefix + with_references(token[0]))
            yield _within(piece, expressions)


def _open(text: str, start: int, expressions: list[_Expression]) -> int:
    name = _NAME.match(text, start + 2)
    expression = _Expression(start, name[1] if name else "")
    expressions.append(expression)
    position = name.end() if name else start + 2
    if re.fullmatch(_TRANSPARENT + r"|\$.*|TARGET_NAME_IF_EXISTS", expression.name):
        expression.payload = position
        expression.test = expression.name if expression.name[0] == "$" else ""
    return position


def _advance(text: str, mark: re.Match[str], expressions: list[_Expression]) -> int:
    """Takes in a comma or a closing bracket, and returns where to go on."""
    inner = expressions[-1]
    if mark[0] == ",":
        if inner.name == "IF":
            inner.holds = not inner.payload
            inner.test = inner.test or text[inner.start + len("$<IF:") : mark.start()]
            inner.payload = mark.end()
        return mark.end()
    expressions.pop()
    outer = expressions[-1] if expressions else None
    if outer and not outer.name and not outer.payload and text.startswith(":", mark.end()):
        outer.test, outer.payload = text[outer.start + 2 : mark.end()], mark.end() + 1
        return outer.payload
    return mark.end()


def _within(word: Word, expressions: list[_Expression]) -> Word:
    for expression in expressions:
        if expression.role:
            word = word._replace(role=expression.role, variable="")
        test, head = expression.test, (expression.start, expression.payload)
        if expression.name == "TARGET_NAME_IF_EXISTS":
            test, head = f"TARGET {word.written}", (word.start, word.end)
        if test:
            body, block = (word.start, word.end), (expression.start, word.end)
            condition = Condition(word.source, _as_test(test), expression.holds, head, body, block)
            word = word._replace(conditions=(*word.conditions, condition))
    return word


def _as_test(expression: str) -> str:
    """A condition of a generator expression, as `if()` would spell its logic."""
    operator = re.fullmatch(r"\$<(NOT|AND|OR):(.*)>", expression, re.S)
    if not operator:
        return expression
    operands, depth, start = [], 0, 0
    for mark in re.finditer(r"[<>,]|\Z", operator[2]):
        depth += (mark[0] == "<") - (mark[0] == ">")
        if not depth and mark[0] in ("", ","):
            operands.append(f"({_as_test(operator[2][start : mark.start()])})")
            start = mark.end()
    return "NOT " + "".join(operands) if operator[1] == "NOT" else f" {operator[1]} ".join(operands)
