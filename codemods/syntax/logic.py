"""Partial evaluation of conditions, for the C preprocessor and for build files."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from codemods.model.limits import check_nesting

# True, False, or the text of what is still unknown.
Truth = bool | str
Judge = Callable[[str], bool | None]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


class Dialect(NamedTuple):
    either: str
    both: str
    negation: str
    tokens: str


PREPROCESSOR = Dialect("||", "&&", "!", r'"[^"]*"|\|\||&&|[()?]')
CMAKE = Dialect("OR", "AND", "NOT ", r'"[^"]*"|(?<![^\s)])(?:OR|AND)(?![^\s(])|[()]')
PYTHON = Dialect("or", "and", "not ", r""""[^"]*"|'[^']*'|\b(?:or|and)\b|[()]""")
SHELL = Dialect("||", "&&", "! ", r'"[^"]*"|\|\||&&|[()]')
_MAX_DEPTH = 100


def simplify(condition: str, judge: Judge, dialect: Dialect = PREPROCESSOR) -> Truth:
    """Fold in what `judge` knows about single tests. Text that does not change stays as it is."""
    return _simplify(condition.strip(), judge, dialect, 0)


def _simplify(text: str, judge: Judge, dialect: Dialect, depth: int) -> Truth:
    check_nesting(depth, 0, _MAX_DEPTH)
    top, is_wrapped = _top_level(text, dialect)
    if any(match[0] == "?" for match in top):
        return text
    for joiner, decisive in ((dialect.either, True), (dialect.both, False)):
        if cuts := [match for match in top if match[0] == joiner]:
            starts, ends = [0, *(m.end() for m in cuts)], [*(m.start() for m in cuts), len(text)]
            parts = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
            values = [_simplify(part, judge, dialect, depth + 1) for part in parts]
            if decisive in values:
                return decisive
            unknown = [value for value in values if isinstance(value, str)]
            return text if unknown == parts else f" {joiner} ".join(unknown) or not decisive
    if is_wrapped:
        inner = _simplify(text[1:-1].strip(), judge, dialect, depth + 1)
        if isinstance(inner, bool):
            return inner
        return text if inner == text[1:-1].strip() else f"({inner})"
    negated = text.startswith(dialect.negation.strip()) and re.fullmatch(
        re.sub(r"\b ", r"\\b", dialect.negation) + r"\s*(.+)", text, re.S
    )
    # In C, `!a == b` negates only `a`.
    if negated and (dialect is not PREPROCESSOR or _is_operand(negated[1], dialect)):
        inner = _simplify(negated[1], judge, dialect, depth + 1)
        if isinstance(inner, bool):
            return not inner
        return text if inner == negated[1] else dialect.negation + inner
    verdict = judge(text)
    return text if verdict is None else verdict


@lru_cache(maxsize=8192)
def _top_level(text: str, dialect: Dialect) -> tuple[list[re.Match[str]], bool]:
    """The operators outside parentheses, and whether one pair encloses the whole text."""
    top, depth, first_close = [], 0, -1
    for match in re.finditer(dialect.tokens, text):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth == 0 and match[0] == ")" and first_close < 0:
            first_close = match.end()
        elif depth == 0:
            top.append(match)
    return top, text.startswith("(") and first_close == len(text)


def _is_operand(text: str, dialect: Dialect) -> bool:
    rest = re.sub(r"^[!\s]*(?:defined\s+)?\w*\s*", "", text)
    return not rest or _top_level(rest, dialect)[1]


def reaches(
    earlier: list[str], condition: str, judge: Judge, dialect: Dialect = PREPROCESSOR
) -> bool | None:
    """Whether a branch is taken, given the conditions before it. An empty condition is `else`."""
    values = [simplify(each, judge, dialect) for each in earlier]
    own = simplify(condition, judge, dialect) if condition else True
    if True in values or own is False:
        return False
    return True if own is True and not any(values) else None


def all_hold(verdicts: list[bool | None]) -> bool | None:
    return False if False in verdicts else None if None in verdicts else True
