"""CUDA's `kernel<<<…>>>(…)`."""

from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    is_word_at,
    opening,
    skip_space,
    split_arguments,
    token_before,
)

# Some formatters part the chevrons, and nvcc accepts that.
_OPENING = regex(r"<< ?<(?!<)(?<!<<<<)")
_IN_CONFIGURATION = regex(r"[(\[{;]|>> ?>(?=\s*\()")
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
        launches.append(
            Launch(callee_start(code, match.start()), match.start(), stream, arguments, end)
        )
    return launches


def callee_start(code: str, start: int) -> int:
    """Where the postfix expression that ends at `start`, such as `a::b<c>`, begins."""
    while True:
        token, position = token_before(code, start)
        if token in (">", "]", ")"):
            bracket = _template_start(code, position) if token == ">" else opening(code, position)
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


def _template_start(code: str, closer: int) -> int:
    """The `<` that the `>` at `closer` closes. An operator among the arguments is no bracket."""
    depth, position = 1, closer
    while depth and position > 0 and code[position] != ";":
        position -= 1
        pair = code[position - 1 : position + 1]
        if code[position] in ")]}":
            position = opening(code, position)
        elif pair in ("->", "<<", "<=", ">="):
            position -= 1
        else:
            depth += (code[position] == ">") - (code[position] == "<")
    return closer if depth else position
