"""The statements of a function, and the order in which they run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import BLOCK, FUNCTION, is_lambda
from codemods.syntax.cpp.lexer import closing, code_of, skip_space, statements_of, token_before
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Outline, Scope

_PUNCTUATION = regex(r"[({;}]")
_ELSE = regex(r"else\b\s*")
_COMPOUND = regex(r"\{|(?:if|for|while|switch)\b")
# A macro that brings its own `;` stands alone on its line, and the next line starts afresh.
_BARE_MACRO = regex(r"[A-Z][A-Z\d_]+\b *(?:\((?:[^();]|\([^();]*\))*\))?(?= *\n\s*[\w}])")
_CALL_END = regex(r"[\s)]*;")
_BLOCK_END = regex(r"\}|break\b")
_NOT_RUN = regex(r"else\b|;|while\s*\(\s*(?:0|false)\s*\)")
_BREAKABLE = regex(r"(?:(?:case\b[^;{}]*?|\w+\s*):\s*)*(?:switch|for|while|do)\b")
_STRUCTURE = regex(
    r"[{};]|(?:else|do|try)\b|(?:case\b[^;{}]*?|default\s*)(?<!:):(?!:)"
    r"|(?P<head>if(?:\s+constexpr)?|switch|for|while|catch)\s*\("
)


class Span(NamedTuple):
    start: int
    end: int


def previous_token(source: Source, offset: int) -> tuple[str, int]:
    """The token that the compiler sees before `offset`, which is not one of another branch."""
    code, conditionals = source.derive(statements_of), source.derive(conditionals_of)
    token, position = token_before(code, offset)
    for branch in reversed(conditionals.around(offset)):
        if branch.group.start < position < branch.directive.start:
            token, position = token_before(code, branch.group.start)
    return token, position


def statement_end(code: str, start: int) -> int:
    """Past the statement at `start`, but not past an `else` that follows it."""
    if keyword := _ELSE.match(code, start):
        start = keyword.end()
    if macro := _BARE_MACRO.match(code, start):
        return macro.end()
    is_compound = _COMPOUND.match(code, start)
    while match := _PUNCTUATION.search(code, start):
        if match[0] in ";}":
            return match.end() if match[0] == ";" else match.start()
        start = closing(code, match.start()) + 1
        if match[0] == "{" and is_compound:
            return start
    return len(code)


def simple_statements(code: str, start: int, end: int) -> Iterator[Span]:
    """The statements in a range at any depth, and the heads, such as `if (a)`, that govern them."""
    while (start := skip_space(code, start)) < end:
        structure = _STRUCTURE.match(code, start, end)
        if structure and not structure["head"]:
            start = structure.end()
            continue
        stop = closing(code, structure.end() - 1) + 1 if structure else statement_end(code, start)
        yield Span(start, min(stop, end))
        start = stop


def statements_after(graph: IncludeGraph, source: Source, offset: int) -> Iterator[Span]:
    """The statements that run after the call that ends at `offset`, out through ends of blocks.

    An empty span stands for the end of the function or the macro that holds the call.
    """
    if macro := macro_at(source, offset - 1):
        yield from _rest_of_macro(source.derive(code_of), offset, macro.directive.end)
        return
    code = source.derive(statements_of)
    position: int | None = _past_semicolon(code, offset)
    while position and (start := _next_statement(source, position)) < len(code):
        if not _BLOCK_END.match(code, start):
            position = statement_end(code, start)
            if not _NOT_RUN.match(code, start):
                yield Span(start, position)
        elif (scope := _left_by(graph.outline(source), start)).head.kind == FUNCTION:
            yield Span(start, start)
            return
        else:
            position = _past_block(scope)


def _past_semicolon(code: str, offset: int) -> int:
    match = _CALL_END.match(code, offset)
    return match.end() if match else offset


def _rest_of_macro(code: str, offset: int, end: int) -> Iterator[Span]:
    rest = code[offset:end]
    position = _past_semicolon(rest, 0)
    while (start := skip_space(rest, position)) < len(rest):
        position = max(statement_end(rest, start), start + 1)
        if rest[start] != "}" and not _NOT_RUN.match(rest, start):
            yield Span(offset + start, offset + position)
    yield Span(end, end)


def _next_statement(source: Source, offset: int) -> int:
    code = source.derive(statements_of)
    position = skip_space(code, offset)
    for branch in reversed(source.derive(conditionals_of).around(offset)):
        if branch.end < position < branch.group.end:
            position = skip_space(code, branch.group.end)
    return position


def _left_by(outline: Outline, offset: int) -> Scope:
    """The scope that the `}` or the `break` at `offset` leaves."""
    scopes = outline.at(offset).chain()
    if outline.code[offset] == "}":
        return scopes[0]
    return next((s for s in scopes if _BREAKABLE.match(s.code, s.head_start)), scopes[-1])


def _past_block(scope: Scope) -> int | None:
    """Where the code goes on after a block. A lambda that is stored may run at any time."""
    if scope.head.kind != BLOCK:
        return None
    if closed := re.compile(r"\s*\)[\s)]*;").match(scope.code, scope.end + 1):
        return closed.end()
    return None if is_lambda(scope.code[scope.head_start : scope.start]) else scope.end + 1
