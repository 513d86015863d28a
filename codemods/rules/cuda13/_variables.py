"""Keeps the lost fields of a local cudaDeviceProp in variables beside it."""

import re
from itertools import count
from typing import NamedTuple

from codemods.analysis.cuda13.checks import Checks
from codemods.analysis.cuda13.declarations import Declared
from codemods.analysis.cuda13.devices import Devices
from codemods.analysis.cuda13.fields import Access
from codemods.analysis.cuda13.fills import Fill, fills_of, is_pure
from codemods.analysis.cuda13.table import Removal
from codemods.analysis.cuda13.uses import Uses
from codemods.model.change import Change, Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.lexer import code_of, skip_space, statement_before, statements_of
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.statements import statement_end

# What may stand before the call: a variable that takes its error, or check macros.
_BEFORE = regex(
    r"\s*(?:(?P<stored>[\w:\s]+=|\(void\))\s*|(?:(?!if\b|while\b)[\w:]+\s*\(\s*)*)(?:::)?"
)
_AFTER = regex(r"""(?:[\s\w,)":]|[=!]=)*;""")


class _Statement(NamedTuple):
    fill: Fill
    start: int
    end: int
    is_checked: bool


def sees_variables(devices: Devices, declared: Declared, offset: int) -> bool:
    """A lambda may not capture them, and a macro may be used anywhere."""
    source = declared.source
    return not (devices.is_in_lambda(source, offset, declared.offset) or macro_at(source, offset))


def in_variables(uses: Uses, declared: Declared, reads: list[Access]) -> Change | None:
    """None unless each fill is a statement of its own, in code that is only ever built for CUDA."""
    source, devices = declared.source, uses.tree.shared(Devices)
    if not _is_plain(declared) or uses.guards.is_portable(source):
        return None
    fills = devices.fills(declared)
    seeing = (fill for fill in fills if sees_variables(devices, declared, fill.start))
    statements = [each for fill in seeing if (each := _statement_of(uses, fill))]
    if not fills or len(statements) < len(fills):
        return None
    first = min(fills[0].start, reads[0].start)
    names = {r.use.removal: _unused(source, r.use.removal.name, declared.name) for r in reads}
    if (shared := _queries(uses, declared, statements, names, first)) is None:
        return None
    edits = [*shared, *(source.edit(r.start, r.use.end, names[r.use.removal]) for r in reads)]
    lost = " and ".join(removal.name for removal in names)
    message = f"cudaDeviceProp lost {lost}, so cudaDeviceGetAttribute is asked"
    return source.change(reads[0].use.start, message, edits)


def _is_plain(declared: Declared) -> bool:
    """A local struct, in a place where no jump may pass over a new variable."""
    scope, function = declared.scope, declared.scope.function
    if (
        not function
        or declared.end
        or re.search(r"[*&<]|\b(?:extern|thread_local)\b", declared.type)
    ):
        return False
    is_array = scope.code.startswith(
        "[", skip_space(scope.code, declared.offset + len(declared.name))
    )
    is_switch = re.search(r"\bswitch\b", scope.code[scope.head_start : scope.start])
    return not (is_array or is_switch or "goto" in scope.code[function.start : function.end])


def _statement_of(uses: Uses, fill: Fill) -> _Statement | None:
    code = fill.source.derive(statements_of)
    before = statement_before(code, fill.start)
    head, tail = _BEFORE.fullmatch(before), _AFTER.match(code, fill.end)
    if not head or not tail or re.search(r"\b(?:else|do|return|case|default)\b", before):
        return None
    start = skip_space(code, fill.start - len(before))
    is_whole = code.count("(", start, tail.end()) == code.count(")", start, tail.end())
    has_directive = "#" in fill.source.derive(code_of)[start : tail.end()]
    if not is_whole or has_directive:
        return None
    check = None if head["stored"] else re.search(r"(\w+)\s*\(", before)
    is_checked = bool(check and uses.tree.shared(Checks).stops(fill.source, check[1]))
    return _Statement(fill, start, tail.end(), is_checked)


def _bare_words(source: Source) -> set[str]:
    return set(re.findall(r"(?<![.>\w])\w+", source.derive(code_of)))


def _unused(source: Source, name: str, struct: str) -> str:
    """The struct's name is part of it where a function may have two structs."""
    longer = struct + name[0].upper() + name[1:]
    is_alone = len(source.derive(_struct_names)) == 1
    numbered = (f"{longer}{number}" for number in count(2))
    candidates = (each for group in ([name] * is_alone, [longer], numbered) for each in group)
    return next(each for each in candidates if each not in source.derive(_bare_words))


def _struct_names(source: Source) -> set[str]:
    return {fill.object for fill in source.derive(fills_of)}


def _queries(
    uses: Uses,
    declared: Declared,
    statements: list[_Statement],
    names: dict[Removal, str],
    first: int,
) -> list[Edit] | None:
    source, conditionals = declared.source, declared.source.derive(conditionals_of)
    storage = "static " * bool(re.search(r"\bstatic\b", declared.type))
    variables = [f"{storage}int {name} = 0;" for name in names.values()]
    top = statements[0]
    is_beside = (
        top.fill.start == first
        and uses.graph.outline(source).at(first) is declared.scope
        and conditionals.implies(declared.offset, first)
        and not source.path.endswith((".c", ".h"))  # C89 wants declarations first.
    )
    end = statement_end(declared.scope.code, declared.offset)
    edits = [] if is_beside else [_below(source, declared.offset, end, variables)]
    for statement in statements:
        fill, device = statement.fill, statement.fill.device
        if not is_pure(device):
            if not is_beside or statement is not top:
                return None
            device = _unused(source, "device", declared.name)
            saved = f"const int {device} = {fill.device};\n{source.indent_at(statement.start)}"
            edits.append(source.insert(statement.start, saved))
            edits.append(
                source.edit(fill.device_start, fill.device_start + len(fill.device), device)
            )
        calls = (f"cudaDeviceGetAttribute(&{name}, {r.new}, {device})" for r, name in names.items())
        lines = variables * (is_beside and statement is top) + [_like(statement, c) for c in calls]
        edits.append(_below(source, statement.start, statement.end, lines))
    return edits


def _like(statement: _Statement, call: str) -> str:
    """An unchecked query fails only where the fill does, whose error the code then sees."""
    text, fill = statement.fill.source.text, statement.fill
    if not statement.is_checked:
        return f"{call};"
    return (
        re.sub(r"\(\n\s*", "(", text[statement.start : fill.start])
        + call
        + text[fill.end : statement.end]
    )


def _below(source: Source, start: int, end: int, lines: list[str]) -> Edit:
    code, line_end = source.derive(code_of), source.line_end(end)
    if code[end:line_end].strip() or not code.startswith("\n", line_end):
        return source.insert(end, "".join(f" {line}" for line in lines))
    return source.insert(line_end, "".join(f"\n{source.indent_at(start)}{line}" for line in lines))
