"""Finds the removed fields of cudaDeviceProp, and tells them from a project's own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.lexer import code_of, statement_before, statements_of, token_before
from codemods.syntax.cpp.macros import macro_at

from .declarations import Declarations, operand_start
from .uses import Use, Uses

STRUCT = "cudaDeviceProp"
_IN_SIGHT = regex(r"cudaDeviceProp|[gG]et\w*DeviceProp")
_MODIFIED = regex(r"\s*(?:(?:[-+*/%|&^]|<<|>>)?=(?!=)|\+\+|--)")


class Access(NamedTuple):
    use: Use
    start: int  # of the object
    operator: int  # where its `.` or `->` is
    is_certain: bool  # The object is known to be a cudaDeviceProp.

    @property
    def object(self) -> str:
        return self.use.source.text[self.start : self.operator].strip()

    @property
    def is_read(self) -> bool:
        return not is_modified(self.use.source, self.start, self.use.end)


def is_modified(source: Source, start: int, end: int) -> bool:
    """Whether the expression is assigned to, or its address is taken."""
    code = source.derive(code_of)
    before = code[max(0, start - 40) : start].rstrip()
    is_address = re.search(r"(?:[(,={?:]|\*\s*\)|\breturn)\s*&\Z|\+\+\Z|--\Z|>>\Z", before)
    return bool(is_address or _MODIFIED.match(code, end))


def accesses(uses: Uses, found: list[Use]) -> Iterator[Access]:
    """Those of the uses that are, or may be, of CUDA's struct."""
    declarations = uses.tree.shared(Declarations)
    for use in found:
        source, code = use.source, use.source.derive(code_of)
        token, operator = token_before(code, use.start)
        is_designator = token == "." and token_before(code, operator)[0] in ("{", ",")
        if token not in (".", "->") or is_designator:
            if _is_named_indirectly(uses, declarations, use):
                yield Access(use, use.start, use.start, False)
            continue
        start = operand_start(code, operator)
        if macro := macro_at(source, use.start):
            start = max(start, macro.body_start)
        verdict = declarations.has_type(source, start, code[start:operator], STRUCT)
        if verdict and (_is_hidden(declarations, use) or _is_beside_stub(use)):
            continue
        if verdict or (verdict is None and _may_be_cudas(uses, declarations, use)):
            yield Access(use, start, operator, bool(verdict))


def _is_hidden(declarations: Declarations, use: Use) -> bool:
    """Whether a class that derives from the struct has a field of that name itself."""
    derived = declarations.spellings(use.source, STRUCT) - {STRUCT}
    own = declarations.of(use.source, use.start, ["?", use.removal.name]) if derived else []
    return any(derived.intersection(each.scope.head.name) for each in own)


def _is_beside_stub(use: Use) -> bool:
    """Whether the code is only ever compiled with the project's own struct of that name."""
    stub = use.source.derive(_stub_offset)
    return stub >= 0 and use.source.derive(conditionals_of).implies(use.start, stub)


def _stub_offset(source: Source) -> int:
    stub = re.search(rf"struct\s+{STRUCT}\s*\{{|\}}\s*{STRUCT}\s*;", source.derive(code_of))
    return stub.start() if stub else -1


def _may_be_cudas(uses: Uses, declarations: Declarations, use: Use) -> bool:
    """For an object of unknown type. A template may get the struct from any other file."""
    if uses.graph.reaches_text(use.source, _IN_SIGHT):
        return True
    is_own = declarations.of(use.source, use.start, ["?", use.removal.name])
    return not is_own and uses.tree.shared(_has_struct)


def _has_struct(tree: Tree) -> bool:
    return any(STRUCT in source.text for source in tree.find([STRUCT]))


def _is_named_indirectly(uses: Uses, declarations: Declarations, use: Use) -> bool:
    """As in `offsetof`, a designator, a derived class, or a macro that puts the `.` before it."""
    source, code = use.source, use.source.derive(statements_of)
    names = declarations.spellings(source, STRUCT)
    before = statement_before(code, use.start)
    scope = uses.graph.outline(source).at(use.start)
    if owner := re.search(r"(?:offsetof\s*\((?:\s*struct)?\s*(\w+)\s*,|(\w+)\s*::)\s*\Z", before):
        return (owner[1] or owner[2]) in names
    if before.rstrip().endswith("."):
        return not names.isdisjoint(re.findall(r"\w+", code[scope.head_start : scope.start]))
    if declarations.of(source, use.start + 1, [use.removal.name]):
        return False
    if not names.isdisjoint(scope.path):
        return True
    call = re.search(r"(\w+)\s*\((?:[^()]*,)?\s*\Z", before)
    macros = uses.guards.definitions(source, call[1]) if call else []
    return uses.graph.reaches_text(source, _IN_SIGHT) and any(
        re.search(rf"(?:\.|->)\s*{parameter}\b", macro.body)
        and uses.guards.is_exposed(owner_file, macro.body_start)
        for owner_file, macro in macros
        for parameter in macro.parameters
    )
