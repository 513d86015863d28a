"""CUDA's `kernel<<<…>>>(…)`, and the statements around it."""

import re
from typing import NamedTuple

from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    is_word_at,
    opening,
    skip_space,
    split_arguments,
    statements_of,
    token_before,
)

# Some formatters part the chevrons, and nvcc accepts that.
_OPENING = re.compile(r"<< ?<(?!<)(?<!<<<<)")
_IN_CONFIGURATION = re.compile(r"[(\[{;]|>> ?>(?=\s*\()")
_CONTROL = ("if", "for", "while", "switch", "else", "do", "return", "constexpr")


class Launch(NamedTuple):
    start: int  # of the kernel's name
    chevrons: int
    stream: tuple[int, int] | None
    arguments: int  # the `(`
    end: int  # past the `)`


def launches_of(source: Source) -> list[Launch]:
    code, launches = source.derive(code_of), []
    for match in _OPENING.finditer(code):
        token = _IN_CONFIGURATION.search(code, match.end())
        while token and token[0] in "([{":
            token = _IN_CONFIGURATION.search(code, closing(code, token.start()))
        if not token or token[0] == ";" or token_before(code, match.start())[0] == "operator":
            continue
        settings = split_arguments(code, match.end(), token.start())
        arguments = skip_space(code, token.end())
        stream = settings[3] if len(settings) > 3 else None
        end = closing(code, arguments) + 1
        launches.append(Launch(_callee(code, match.start()), match.start(), stream, arguments, end))
    return launches


def _callee(code: str, start: int) -> int:
    """Walks back over a postfix expression."""
    while True:
        token, position = token_before(code, start)
        if token in (">", "]", ")"):
            bracket = opening(code, position)
            owner = token_before(code, bracket)[0]
            if token == ")" and owner in _CONTROL[:4] + _CONTROL[-1:]:
                return start
            start = bracket
            continue
        if not is_word_at(token, 0) or token in _CONTROL:
            return start
        start = position
        token, position = token_before(code, start)
        if token == "template":
            token, position = token_before(code, position)
        if token == ")" and code.endswith("(void", 0, position):
            return position - len("(void")
        if token not in ("::", ".", "->", "#"):
            return start
        start = position - (token == "#")


def previous_token(source: Source, offset: int) -> tuple[str, int]:
    """The token that the compiler sees before `offset`, which is not one of another branch."""
    code, conditionals = source.derive(statements_of), source.derive(conditionals_of)
    token, position = token_before(code, offset)
    for branch in reversed(conditionals.around(offset)):
        if branch.group.start < position < branch.directive.start:
            token, position = token_before(code, branch.group.start)
    return token, position


def next_statement(source: Source, offset: int) -> int:
    code = source.derive(statements_of)
    position = skip_space(code, offset)
    for branch in reversed(source.derive(conditionals_of).around(offset)):
        if branch.end < position < branch.group.end:
            position = skip_space(code, branch.group.end)
    return position


def statement_end(code: str, start: int) -> int:
    """Past the statement at `start`, but not past an `else` that follows it."""
    pattern = re.compile(r"[({;}]")
    is_block = re.compile(r"\s*(?:\{|(?:if|for|while|switch|else)\b)").match(code, start)
    while match := pattern.search(code, start):
        if match[0] in ";}":
            return match.end() if match[0] == ";" else match.start()
        start = closing(code, match.start()) + 1
        if match[0] == "{" and is_block:
            return start
    return len(code)
