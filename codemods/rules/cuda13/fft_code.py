"""Guard the `case` of a result code that cuFFT no longer has.

A code that stands anywhere else, such as in a table or a comparison, is defined again with its old
value, which cuFFT never returns.

Example, with `--select cuda13`:

    errors.cc:
     const char* name(cufftResult result) {
       switch (result) {
    +#if CUFFT_VERSION < 12000
         case CUFFT_PARSE_ERROR:
           return "parse error";
    +#endif
         default:
           return "other";
       }
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.table import FFT, Kind
from codemods.analysis.cuda13.uses import Use, Uses
from codemods.model.change import Edit, Result
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    opening,
    skip_space_back,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at

from ._helpers import Helpers, Need

_QUALIFIER = regex(r"(?:(?:::)?cufftResult\w*)?::\Z")
_NEXT = regex(r"\b(?:case|default)\b|[{}]")
_LEAVES = regex(r"[;{}:]\s*(?:break|return|throw|continue|goto)\b[^;]*;\s*\Z")


def check(tree: Tree) -> Iterator[Result]:
    uses, needs = tree.shared(Uses), []
    for use in uses.of_kind(Kind.STATUS):
        source, name = use.source, use.removal.name
        if span := _case(uses, use):
            test = f"{FFT.macro} < {FFT.first_without}"
            test = f"!defined({FFT.macro}) || {test}" if uses.guards.is_portable(source) else test
            message = f"CUDA 13 removed {name}, so its case is for older toolkits"
            yield source.change(use.start, message, _guarded(source, *span, test))
        else:
            definition = f"#define {name} ((cufftResult){use.removal.new})"
            message = f"CUDA 13 removed {name}, so it is defined here"
            needs.append(Need(use, message, (definition,), edits=_without_qualifier(use)))
    comment = "cuFFT no longer has these codes, and never returns them."
    yield from Helpers(tree, comment).changes(needs)


def _without_qualifier(use: Use) -> tuple[Edit, ...]:
    """A macro cannot be qualified, and the enumerator need not be."""
    found = _QUALIFIER.search(use.source.text, max(0, use.start - 40), use.start)
    return (use.source.edit(*found.span()),) if found else ()


def _guarded(source: Source, start: int, end: int, test: str) -> list[Edit]:
    """Whatever shares a line with the span goes on a line of its own."""
    code, indent = source.derive(code_of), source.indent_at(start)
    first, last = source.line_start(start), source.line_end(end)
    is_first = not source.text[first:start].strip()
    is_last = not code[end:last].strip() and code.startswith("\n", last)
    return [
        source.insert(first, f"#if {test}\n")
        if is_first
        else source.insert(start, f"\n#if {test}\n{indent}"),
        source.insert(last, "\n#endif") if is_last else source.insert(end, f"\n#endif\n{indent}"),
    ]


def _case(uses: Uses, use: Use) -> tuple[int, int] | None:
    """The span of the label, with the statements that only this case runs."""
    source, code = use.source, use.source.derive(statements_of)
    if macro_at(source, use.start):
        return None
    scope, line = uses.graph.outline(source).at(use.start), source.line_start(use.start)
    keyword = re.compile(r"\bcase\s+(?:\w+::)?\Z").search(code, line, use.start)
    colon = re.compile(r"\s*:").match(code, use.end)
    if not keyword or not colon:
        return _macro_case(uses, use)
    start, around = keyword.start(), source.derive(conditionals_of).around
    end = skip_space_back(code, _end_of_case(code, colon.end()))
    is_own = not _is_fallen_into(code, scope.start, start)
    return start, end if is_own and around(start) == around(end) else colon.end()


def _is_fallen_into(code: str, switch: int, label: int) -> bool:
    token, at = token_before(code, label)
    if token == "}" and token_before(code, opening(code, at))[0] == ":":
        label = at  # The case above has a block, whose last statement decides.
    return at != switch and not _LEAVES.search(code, max(switch, label - 500), label)


def _macro_case(uses: Uses, use: Use) -> tuple[int, int] | None:
    """A line such as `NAME_OF(CUFFT_PARSE_ERROR);`, whose macro is a whole case."""
    source, code = use.source, use.source.derive(statements_of)
    line = source.line_start(use.start)
    row = re.compile(r"\s*(\w+)\s*\([^()]*\)\s*;?").match(code, line, source.line_end(line))
    macros = [macro.body for _, macro in uses.guards.definitions(source, row[1])] if row else []
    is_case = macros and all(re.match(r"\s*case\b.*\b(?:return|break)\b", m) for m in macros)
    is_apart = token_before(code, line)[0] in (";", ")", "{", "}")
    return (row.start(1), row.end()) if row and is_case and is_apart else None


def _end_of_case(code: str, position: int) -> int:
    while (mark := _NEXT.search(code, position)) and mark[0] == "{":
        position = closing(code, mark.start()) + 1
    return mark.start() if mark else position
