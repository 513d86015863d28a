"""Puts a statement at the top of a function's body."""

from codemods.analysis.instrument.templates import indent_step, only_if
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import code_of, skip_space
from codemods.syntax.cpp.scopes import Scope

_LOCAL_LABELS = regex(r"(?:\s*__label__\s[^;]*;)+")


def place(source: Source, function: Scope, statement: str, guard: str) -> list[Edit]:
    code, inside = source.derive(code_of), function.start + 1
    # GCC's local labels have to be declared first.
    if labels := _LOCAL_LABELS.match(code, inside):
        inside = labels.end()
    line_end = code.find("\n", inside) % (len(code) + 1)
    first = skip_space(function.code, inside)
    is_one_line = function.start < function.end < line_end
    if not is_one_line and code[inside:line_end].strip():
        return [
            source.insert(inside, f"\n{only_if(statement, guard)}\n" if guard else f" {statement}")
        ]
    indent = source.indent_at(first)
    has_twin = function.twins or function.end == function.start
    if is_one_line or has_twin or first == function.end:
        indent = (outer := source.indent_at(function.head_start)) + source.derive(indent_step)
    lines = "\n" + only_if("\n".join(indent + line for line in statement.split("\n")), guard)
    if not is_one_line:
        return [source.insert(line_end, lines)]
    # A body on one line is unfolded, since it now has a statement more.
    body = source.text[inside : function.end]
    if not body.strip():
        return [source.edit(inside, function.end, f"{lines}\n{outer}")]
    return [
        source.edit(inside, function.end - len(body.lstrip()), f"{lines}\n{indent}"),
        source.edit(inside + len(body.rstrip()), function.end, f"\n{outer}"),
    ]
