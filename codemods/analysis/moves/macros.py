"""Finds the uses of a library's macros that were renamed, reshaped or removed."""

import re
from collections.abc import Iterator

from codemods.model.moves import Move
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import Node
from codemods.syntax.cpp.lexer import closing, code_of, occurrences, skip_space
from codemods.syntax.cpp.lookup import Lookup
from codemods.syntax.cpp.macros import Macro, definitions_in, macro_at

from .paths import mentions
from .replacements import Demand
from .table import Table
from .uses import Role, State, Use


def follow_macros(
    table: Table, lookup: Lookup, source: Source, demands: list[Demand]
) -> Iterator[Use]:
    """Adds to `demands` the macros whose header the file now needs."""
    for name in table.macros_in(source.text):
        move, code = table.macros[name], source.derive(code_of)
        offsets = [at for at in occurrences(code, name) if _is_concerned(table, source, move, at)]
        if not offsets or _chooses(source, move):
            continue
        files = lookup.with_same_unit_files(lookup.site(source, len(code))).files
        has_prefix = mentions(name, move.library)
        if _is_own(table, source, files, move, has_prefix):
            continue
        if not has_prefix and not table.library.is_among(files):
            continue
        if _is_new_name_taken(table, source, files, move):
            detail = f"{name} is now {move.new}, which the project defines too; rename that macro"
            yield table.use(source, offsets[0], move, Role.MACRO, State.MANUAL, detail)
            continue
        demands.append(Demand(move, offsets[0]))
        for offset in offsets if move.new != name else ():
            yield _use(table, source, move, offset)


def _use(table: Table, source: Source, move: Move, offset: int) -> Use:
    if not move.new:
        detail = f"{move.without_successor}; replace it by hand"
        return table.use(source, offset, move, Role.MACRO, State.GONE, detail)
    edit = source.edit(offset, offset + len(move.old), move.new)
    return table.rewritable(
        source, offset, move, Role.MACRO, f"{move.old} is now {move.new}", [edit]
    )


def _is_concerned(table: Table, source: Source, move: Move, offset: int) -> bool:
    code, end = source.derive(code_of), offset + len(move.old)
    macro = macro_at(source, offset)
    if table.is_fallback(source, offset) or (macro and move.old in macro.parameters):
        return False
    if move.arguments is None:
        return True
    # The name is the same as before, so only a call of the old shape is out of date.
    start = skip_space(code, end)
    return code.startswith("(", start) and _arguments(code, start) == move.arguments


def _arguments(code: str, start: int) -> int:
    """As the preprocessor counts them, for which only parentheses nest."""
    inner = code[start + 1 : closing(code, start)]
    while (flat := re.sub(r"\([^()]*\)", "x", inner)) != inner:
        inner = flat
    return inner.count(",") + 1 if inner.strip() else 0


def _chooses(source: Source, move: Move) -> bool:
    """Whether an `#if` already picks between the old macro and the new one."""
    if not move.new or move.new == move.old or move.new not in source.text:
        return False
    tests = (b.condition for group in source.derive(conditionals_of).groups for b in group.branches)
    return any(re.search(rf"defined\W*(?:{move.new}|{move.old})\b", test) for test in tests)


def _is_own(table: Table, source: Source, files: int, move: Move, has_prefix: bool) -> bool:
    """Whether the project defines the macro for itself, and not as a setting of the library."""

    def is_own(file: Source, macro: Macro) -> bool:
        if not (has_prefix and _is_default(file, macro)):
            return bool(not has_prefix or macro.parameters)
        # A stand-in for the library's macro has to follow it, unless it leads to the new one.
        return move.new in (None, move.old) or (move.new or "") in file.text

    def defines(node: Node) -> bool:
        return isinstance(node, Source) and any(
            is_own(node, each) for each in definitions_in(node, move.old)
        )

    return defines(source) or any(table.graph.passing(files, ("defines", move.old), defines))


def _is_default(source: Source, macro: Macro) -> bool:
    """Whether it is defined only after a test for its own name."""
    around = source.derive(conditionals_of).around(macro.body_start)
    return any(macro.name in branch.condition for branch in around)


def _is_new_name_taken(table: Table, source: Source, files: int, move: Move) -> bool:
    """One without parameters is a setting, which a project may give under both names."""

    def defines(node: Node) -> bool:
        return isinstance(node, Source) and any(
            each.parameters and not _is_default(node, each)
            for each in definitions_in(node, move.new or "")
        )

    is_renamed = move.new not in (None, move.old)
    return is_renamed and any(table.graph.passing(files | table.graph.bit(source), move, defines))
