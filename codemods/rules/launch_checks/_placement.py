"""Puts a statement right after a launch, without changing what the code around it means."""

import re

from codemods.analysis.instrument.macros import Macros
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.launches import Launch
from codemods.syntax.cpp.lexer import (
    blank_opaque,
    code_of,
    flatten,
    opening,
    skip_space,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Scope
from codemods.syntax.cpp.statements import previous_token

_WHOLE_STATEMENT = regex(r"(?:\([^()]*\)|.*[;}])?\s*", re.S)
_LABELS = regex(r"\s*(?:case\b|\w+\s*:)[^()]*")


def is_whole_macro(source: Source, launch: Launch) -> bool:
    """Whether a macro's body is the launch alone, so that each use supplies the `;`."""
    macro = macro_at(source, launch.start)
    return bool(macro and macro.body.strip() == source.derive(code_of)[launch.start : launch.end])


def is_statement(source: Source, start: int, end: int) -> bool:
    code = source.derive(code_of)
    before = _before(source, start)[0]
    may_follow = before in (";", "{", "}", ")", "]", ":", "else", "do", "") or before.isupper()
    is_alternative = before == ":" and "?" in flatten(_lead(source, start))
    return may_follow and not is_alternative and code.startswith(";", skip_space(code, end))


def obstacle(source: Source, launch: Launch) -> str | None:
    code, macro = source.derive(code_of), macro_at(source, launch.start)
    semicolon = skip_space(code, launch.end)
    before = _before(source, launch.start)[0]
    if macro and (semicolon >= macro.directive.end or code[semicolon] != ";"):
        return "it is no statement of its macro; wrap the body in `do { …; } while (0)`"
    if not is_statement(source, launch.start, launch.end):
        return "it is part of an expression; make it a statement of its own"
    around = source.derive(conditionals_of).around
    if around(launch.start) != around(semicolon) and before not in (";", "{", "}"):
        return "an `#if` splits it; put braces around it"
    if not set(around(semicolon)) <= set(around(launch.start)):
        return "it ends inside an `#if`; move its `;` below the `#endif`"
    return None


def _lead(source: Source, start: int) -> str:
    """The statement around `start`, up to there."""
    macro = macro_at(source, start)
    code, floor = (
        source.derive(code_of if macro else statements_of),
        macro.body_start if macro else 0,
    )
    return code[max(floor - 1, *(code.rfind(mark, floor, start) for mark in ";{}")) + 1 : start]


def _line(code: str, offset: int) -> int:
    return code.rfind("\n", 0, offset) + 1


def _before(source: Source, offset: int) -> tuple[str, int]:
    """The token before `offset`. At the start of a macro it is unknown, and `)` stands for it."""
    if not (macro := macro_at(source, offset)):
        return previous_token(source, offset)
    token, position = token_before(source.derive(code_of), offset)
    return (token, position) if position >= macro.body_start else (")", offset)


def _follows_whole_statement(macros: Macros, code: str, token: str, start: int) -> bool:
    """Whether the token ends a macro, such as `PUSH_RANGE("a")`, that brings its own `;`."""
    if code[start] == ")":
        token, start = token_before(code, opening(code, start))
    # In `if (a) MACRO launch`, the launch is the body wherever the macro is empty.
    if token not in macros.bodies or token_before(code, start)[0] not in (";", "{", "}"):
        return False
    bodies = [blank_opaque(body) for _, body in macros.bodies[token]]
    return all(map(_WHOLE_STATEMENT.fullmatch, bodies))


def place(macros: Macros, source: Source, launch: Launch, check: str, setup: str) -> list[Edit]:
    """`setup` is a declaration to go before the launch."""
    code = source.derive(code_of)
    if is_whole_macro(source, launch):
        opener = source.insert(launch.start, f"do {{ {setup}".rstrip() + " ")
        return [opener, source.insert(launch.end, f"; {_one_line(check)} }} while (0)")]
    end = skip_space(code, launch.end) + 1
    before, before_start = _before(source, launch.start)
    is_dependent = not (
        before in (";", "{", "}", "")
        or (before == ":" and _LABELS.fullmatch(_lead(source, launch.start)))
        or _follows_whole_statement(macros, code, before, before_start)
    )
    line_end = code.find("\n", end) % (len(code) + 1)
    shares_line = (code[_line(code, launch.start) : launch.start] + code[end:line_end]).strip()
    if not (shares_line or macro_at(source, launch.start)):
        return _place_below(source, launch, line_end, check, setup, is_dependent)
    if not (is_dependent or setup):
        return [_continue(source, launch, end, check)]
    opener = source.insert(launch.start, f"{{ {setup}".rstrip() + " ")
    return [opener, source.insert(end, f" {_one_line(check)} }}")]


def _one_line(check: str) -> str:
    line = " ".join(line.strip() for line in check.split("\n"))
    return line if line.endswith((";", "}")) else f"{line};"


def _continue(source: Source, launch: Launch, end: int, check: str) -> Edit:
    """After the launch on its line, or on the next where it has lines of its own in a macro."""
    rest = source.text[end : source.line_end(end)]
    starts_line = not source.text[source.line_start(launch.start) : launch.start].strip()
    if not (starts_line and rest.strip() == "\\"):
        return source.insert(end, f" {_one_line(check)}")
    line = source.indent_at(launch.start) + _one_line(check)
    column = source.line_end(end) - source.line_start(end) - 1 if len(rest) > 2 else 0
    return source.insert_below(end, f"{line} ".ljust(column) + "\\")


def _place_below(
    source: Source, launch: Launch, line_end: int, check: str, setup: str, is_dependent: bool
) -> list[Edit]:
    code, indent = source.derive(code_of), source.indent_at(launch.start)
    before, before_start = _before(source, launch.start)
    below = "".join(f"\n{indent}{line}" for line in check.split("\n"))
    edits = [source.insert(launch.start, f"{setup}\n{indent}")] if setup else []
    around = source.derive(conditionals_of).around
    is_adjacent = around(before_start) == around(launch.start)
    if is_dependent and is_adjacent and "#" not in code[before_start : launch.start]:
        outer = source.indent_at(opening(code, before_start) if before == ")" else before_start)
        own_line = source.derive(_puts_braces_on_own_lines)
        head_end = before_start + len(before)
        if own_line:
            edits.append(source.insert(code.find("\n", head_end), f"\n{outer}{{"))
        else:
            edits.append(source.insert(head_end, " {"))
        following = skip_space(code, line_end)
        is_else = code.startswith("else", following) and not source.text[line_end:following].strip()
        if is_else and not own_line:
            return [*edits, source.edit(line_end, following, f"{below}\n{outer}}} ")]
        below += f"\n{outer}}}"
    elif is_dependent or setup:  # A `case` may not jump over a declaration.
        edits.insert(0, source.insert(launch.start, f"{{\n{indent}"))
        below += f"\n{indent}}}"
    return [*edits, source.insert(line_end, below)]


def _puts_braces_on_own_lines(source: Source) -> bool:
    heads = re.findall(r"(?:if|for) ?\(.*\)(\s*)\{", source.derive(code_of))
    return 2 * sum("\n" in gap for gap in heads) > len(heads)


def hides_stderr(scope: Scope, source: Source, launch: Launch) -> bool:
    """Whether an OpenMP region around the launch admits only the variables that it lists."""
    if not source.derive(_mentions_none):
        return False
    code = source.derive(code_of)
    starts = [launch.start, *(each.start for each in scope.chain() if each.function)]
    # The pragma stands between the end of the statement before and the region's own start.
    heads = (statement_before(code, start).rpartition("#pragma omp")[2] for start in starts)
    return any(re.search(r"default\s*\(\s*none", each) and "stderr" not in each for each in heads)


def _mentions_none(source: Source) -> bool:
    return "none" in source.text
