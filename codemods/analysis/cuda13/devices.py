"""Works out which device a cudaDeviceProp describes, from the calls that fill it."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import is_lambda
from codemods.syntax.cpp.lexer import (
    code_of,
    opening,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Scope

from .declarations import Declarations, Declared, names_in
from .fields import Access
from .fills import Fill, fills_between, fills_of, is_pure, plain
from .writes import ALLOCATED, Writes

_BINDS = regex(r"=\s*&\s*\Z|&\s*\w+\s*=\s*\Z")
_NO_SHARING = regex(r"default\s*\(\s*none")


def _has_closed_region(source: Source) -> bool:
    return bool(_NO_SHARING.search(source.text))


def _is_loop(scope: Scope) -> bool:
    token, at = token_before(scope.code, scope.start)
    keyword = token_before(scope.code, opening(scope.code, at))[0] if token == ")" else token
    return keyword in ("for", "while", "do")


class Devices:
    def __init__(self, tree: Tree) -> None:
        self._writes = tree.shared(Writes)
        self._graph = tree.shared(IncludeGraph)
        self._declarations = tree.shared(Declarations)
        self.fills = cache(self._fills)
        self._shared_fills = cache(self._fills_by_name)

    def declaration(self, access: Access) -> Declared | None:
        found = self._declarations.of(access.use.source, access.start, names_in(access.object))
        return found[0] if found else None

    def _fills(self, declared: Declared) -> list[Fill]:
        """Every call that fills the object. Empty if anything else may write to it."""
        if not declared.is_local:
            return self._shared_fills(declared.name)
        source, start = declared.source, declared.offset + 1
        end = declared.end or declared.scope.end
        is_given = declared.end or re.search(r"[\w)]", declared.initializer.strip("0"))
        is_allocated = ALLOCATED.match(declared.scope.code, declared.offset + len(declared.name))
        is_sized = "vector" in declared.type and is_pure(declared.initializer)
        if (is_given and not is_allocated and not is_sized) or self._is_written(
            source, declared.name, start, end
        ):
            return []
        return [
            fill
            for fill in fills_between(source, start, end)
            if self._declarations.of(source, fill.start, names_in(fill.object)) == [declared]
        ]

    def _fills_by_name(self, name: str) -> list[Fill]:
        """A member or a global may be filled in any file."""
        files = self._writes.files_with(name)
        if any(any(self._writes.of_shared(source, name)) for source in files):
            return []
        fills = (fill for source in files for fill in source.derive(fills_of))
        named = (fill for fill in fills if names_in(fill.object)[-1:] == [name])
        return [f for f in named if "." in f.object or "->" in f.object or not self._local(f, name)]

    def _local(self, fill: Fill, name: str) -> Declared | None:
        return self._declarations.local(fill.source, fill.start, name)

    def _is_written(self, source: Source, name: str, start: int, end: int) -> bool:
        return any(self._writes.between(source, name, start, end))

    def _changes(self, source: Source, name: str, start: int, end: int) -> bool:
        """Whether running the code between the offsets may change it, even without naming it."""
        if self._is_written(source, name, start, end):
            return True
        local = self._declarations.local(source, start, name)
        if not local or "static" in local.type:
            return self._writes.through_calls(source, name, start, end)
        # An alias or a lambda from further up may be used at any time.
        code, first = source.derive(code_of), local.offset + 1
        places = list(self._writes.between(source, name, first, start))
        places += [f.start for f in fills_between(source, first, start) if f.object == name]
        if any(_BINDS.search(statement_before(code, at)) for at in places):
            return True
        is_outside = not self.is_in_lambda(source, start, first)
        return is_outside and any(self.is_in_lambda(source, at, first) for at in places)

    def device_at(self, access: Access) -> str | None:
        """An expression for the device, which has the right value where the field is read."""
        if macro_at(access.use.source, access.start) or not is_pure(plain(access.object)):
            return None
        return next(self._candidates(access), None)

    def _candidates(self, access: Access) -> Iterator[str]:
        struct, declared = plain(access.object), self.declaration(access)
        if fill := self._fill_above(access, struct):
            yield fill.device
        if not declared:
            return
        is_alias = re.search(r"const\b.*&\s*\Z", declared.type, re.S) and declared.is_local
        if is_alias and not declared.end and names_in(declared.initializer):
            start = declared.scope.code.index(declared.initializer, declared.offset + 1)
            origin = access._replace(start=start, operator=start + len(declared.initializer))
            device = (
                self.device_at(origin)
                if "=" in declared.scope.code[declared.offset : start]
                else None
            )
            if device and self._is_unchanged(access, start, device):
                yield device
        fills = self.fills(declared)
        if len({fill.device for fill in fills}) == 1 and fills[0].device.isdigit():
            yield fills[0].device
        index = re.search(r"\[([^\[\]]+)\]\Z", struct)
        if index and fills and all(f.object.endswith(f"[{plain(f.device)}]") for f in fills):
            yield index[1]

    def _fill_above(self, access: Access, struct: str) -> Fill | None:
        """The fill that runs before the read on every path, with nothing changed since."""
        source, outline = access.use.source, self._graph.outline(access.use.source)
        scopes = outline.at(access.start).chain()
        function = scopes[0].function
        name = names_in(struct)[-1]
        fills = fills_between(source, function.start, access.start) if function else []
        fill = next((f for f in reversed(fills) if names_in(f.object)[-1:] == [name]), None)
        if not fill or fill.object != struct or outline.at(fill.start) not in scopes:
            return None
        before = statement_before(source.derive(statements_of), fill.start)
        is_optional = re.search(
            r"\)\s*\S|\)\s*\Z|\belse\b|&&|\|\||\?", before.replace("(void)", "")
        )
        if is_optional or macro_at(source, fill.start) or not is_pure(fill.device):
            return None
        end = self._horizon(access, fill.end)
        is_refilled = any(f.object == struct for f in fills_between(source, fill.end, end))
        if is_refilled or self._changes(source, name, fill.end, end):
            return None
        indexes = " ".join(re.findall(r"\[(.*)\]", struct))
        return fill if self._is_unchanged(access, fill.end, f"{fill.device} {indexes}") else None

    def _horizon(self, access: Access, start: int) -> int:
        """How far the code goes that may run between `start` and the read.

        That is past the read where a loop comes round again, or a lambda is called later.
        """
        source = access.use.source
        scopes = self._graph.outline(source).at(access.start).chain()
        function = scopes[0].function
        if function and self.is_in_lambda(source, access.start, start):
            return function.end
        loops = (scope.end for scope in scopes if scope.start > start and _is_loop(scope))
        return max(loops, default=access.start)

    def _is_unchanged(self, access: Access, start: int, expression: str) -> bool:
        """Whether the expression's variables mean the same at the read as at `start`."""
        source, local = access.use.source, self._declarations.local
        names = set(re.findall(r"\b[A-Za-z_]\w*", expression))
        if names and self.is_in_lambda(source, access.start, start):
            return False
        return not any(
            local(source, start, name) != local(source, access.start, name)
            or self._changes(source, name, start, self._horizon(access, start))
            for name in names
        )

    def is_in_lambda(self, source: Source, offset: int, outside: int) -> bool:
        """Whether a lambda or an OpenMP region starts between the two, and may hide a variable."""
        if source.derive(_has_closed_region) and _NO_SHARING.search(source.text, outside, offset):
            return True
        scopes = (s for s in self._graph.outline(source).at(offset).chain() if s.start > outside)
        return any(is_lambda(scope.code[scope.head_start : scope.start]) for scope in scopes)
