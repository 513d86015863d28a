"""Edits that add or move a declaration."""

import re
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.languages import is_header
from codemods.model.moves import Move
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.heads import NAMESPACE
from codemods.syntax.cpp.lexer import skip_space, statement_before
from codemods.syntax.cpp.names import Path, Written
from codemods.syntax.cpp.scopes import Outline, Scope

from .losses import namespace_references
from .meaning import Resolver
from .table import Table, as_path


def retitle(source: Source, scope: Scope, old: Path, new: Path) -> list[Edit] | None:
    """Make a namespace block open `new` in place of `old`, if its own head can say so."""
    outer = scope.parent.path if scope.parent else ()
    if scope.head.kind != NAMESPACE or len(outer) >= min(len(old), len(new)):
        return None
    head = scope.code[scope.head_start : scope.start]
    written = r"\s*::\s*".join(old[len(outer) :])
    name = re.search(rf"(?<=namespace)\s+({written})\b", head)
    if not name or new[: len(outer)] != outer:
        return None
    text = "::".join(new[len(outer) :])
    edits = [source.edit(scope.head_start + name.start(1), scope.head_start + name.end(1), text)]
    comment = re.compile(rf"\}};?[ \t]*/[/*][ \t]*(?:\w+ ){{0,3}}?({written})\b")
    if closing := comment.match(source.text, scope.end):
        edits.append(source.edit(*closing.span(1), text))
    return edits


def rename_namespace(
    source: Source, outline: Outline, written: Written, old: Path, new: Path
) -> list[Edit] | None:
    return retitle(source, outline.at(outline.code.find("{", written.end) + 1), old, new)


def move_forward_declaration(
    table: Table, source: Source, scope: Scope, written: Written, new: Path
) -> list[Edit] | None:
    code = scope.code
    start = skip_space(code, written.start - len(statement_before(code, written.start)))
    end = code.index(";", written.end) + 1
    is_alone = not (code[scope.start + 1 : start] + code[end : scope.end]).strip()
    if is_alone and new[-1] == written.parts[-1] and not _is_named(table, source, scope.path[-1:]):
        edits = retitle(source, scope, scope.path, new[:-1])
        if edits:
            return edits
    declaration = source.text[start : written.last] + new[-1] + ";"
    for part in reversed(new[:-1]):
        declaration = f"namespace {part} {{ {declaration} }}"
    if not scope.parent:
        return [source.edit(start, end, declaration)]
    outermost = scope.chain()[-2]
    if not source.derive(conditionals_of).implies(start, outermost.start):
        return None
    top = outermost.head_start + max(code[outermost.head_start : outermost.start].rfind("\n\n"), 0)
    rest = source.text[source.line_start(start) : start] + code[end : source.line_end(end)]
    return [
        source.edit(start, end) if rest.strip() else source.delete_lines(start, end),
        source.insert(skip_space(code, top), declaration + "\n"),
    ]


def _is_named(table: Table, source: Source, name: Path) -> bool:
    """Whether a directive may need this block to declare its namespace."""
    users = (table.tree.read(path) for path in table.graph.users([source.path]))
    return not name or any(any(namespace_references(u.text, name[0])) for u in users if u)


class Using(NamedTuple):
    edit: Edit
    declares: Path  # the name that it declares, or nothing if it stands under an `#if`


def add_using(
    resolver: Resolver, table: Table, source: Source, uses: list[int], move: Move
) -> Using | None:
    """One using-declaration that serves all the uses, if there is a place for it."""
    outline, first = table.graph.outline(source), min(uses)
    scope = next(
        each
        for each in outline.at(first).chain()
        if each.head.kind == NAMESPACE and max(uses) < each.end
    )
    code, old, new = outline.code, as_path(move.old), as_path(move.new or "")
    if is_header(source.path) and not scope.parent:
        return None  # It would reach the global namespace of every includer.
    limit = next((child.head_start for child in scope.children if child.end > first), first)
    usings = re.compile(r"\busing\b[^;{}]*;").finditer(code, scope.start + 1, limit)
    includes = [
        i.directive.end for i, _ in table.graph.edges(source) if scope.start < i.start < limit
    ]
    ends = [match.end() for match in usings if outline.at(match.start()) is scope]
    implies = source.derive(conditionals_of).implies
    for offset in sorted([*ends, *includes, scope.start + 1], reverse=True):
        is_line_end = offset and not code[offset : source.line_end(offset)].strip()
        if not is_line_end or not all(implies(use, offset) for use in uses):
            continue
        if move.was_alias:
            is_late = any(offset < start < first for start in includes)
            if is_late or not resolver.may_import(source, offset, old):
                return None
        elif not resolver.is_declarable(source, offset, old):
            return None
        absolute = resolver.after(source, offset, old, old, new)
        line = f"using {'::'.join(absolute)};"
        edit = source.insert_below(
            offset, (source.indent_at(offset - 1) if offset in ends else "\n") + line
        )
        is_certain = not source.derive(conditionals_of).around(offset)
        return Using(edit, (*scope.path, new[-1]) if is_certain else ())
    return None
