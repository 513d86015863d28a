"""Works out which device a cudaDeviceProp describes, from the calls that fill it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codemods.model.languages import CPP
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import is_lambda
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    occurrences,
    opening,
    split_arguments,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Scope

from .declarations import Declarations, Declared, names_in, operand_start
from .fields import Access, is_modified
from .table import BY_NAME

_FILL = regex(r"\b(?:cuda|gpu)\w*GetDeviceProperties(?:_v2)?\s*\(")
_PURE = regex(r"(?!.*(?:\+\+|--|[\w>\]]\s*\(|\)\s*\(|(?<![=!<>])=(?!=)))", re.S)
_SUFFIXES = regex(r"(?:\s*\[[^\]]*\]|\s*\.\s*at\s*\([^()]*\))*")
_ALLOCATED = regex(r"\s*=[^;]*(?:\bnew\b|alloc|make_unique|make_shared|NULL|nullptr|\{\s*\})")
_NEVER_FILL = ("memset", "sizeof", "free", "cudaChooseDevice", "if", "assert")


class Fill(NamedTuple):
    """A call of cudaGetDeviceProperties."""

    source: Source
    start: int
    end: int
    object: str  # without `&` and spaces
    device_start: int
    device: str


def is_pure(expression: str) -> bool:
    return bool(_PURE.match(expression))


def _plain(expression: str) -> str:
    text = re.sub(r"\s|^[(&*]+|\bthis->", "", expression.strip()).removesuffix(".get()")
    text = re.sub(r"\.at\((.*)\)$|\+(\w+)$", lambda m: f"[{m[1] or m[2]}]", text)
    return text[: len(text) - max(0, text.count(")") - text.count("("))]


def fills_of(source: Source) -> list[Fill]:
    code, found = source.derive(code_of), []
    for call in _FILL.finditer(code):
        end = closing(code, call.end() - 1)
        spans = split_arguments(code, call.end(), end)
        if len(spans) == len(("struct", "device")):
            struct, device = code[slice(*spans[0])], source.text[slice(*spans[1])]
            found.append(Fill(source, call.start(), end + 1, _plain(struct), spans[1][0], device))
    return found


def _fills_between(source: Source, start: int, end: int) -> list[Fill]:
    fills = source.derive(fills_of)
    first, last = (bisect_left(fills, at, key=lambda fill: fill.start) for at in (start, end))
    return fills[first:last]


def _is_loop(scope: Scope) -> bool:
    token, at = token_before(scope.code, scope.start)
    keyword = token_before(scope.code, opening(scope.code, at))[0] if token == ")" else token
    return keyword in ("for", "while", "do")


class Devices:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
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
        is_allocated = _ALLOCATED.match(declared.scope.code, declared.offset + len(declared.name))
        is_sized = "vector" in declared.type and is_pure(declared.initializer)
        if (is_given and not is_allocated and not is_sized) or self._is_written(
            source, declared.name, start, end
        ):
            return []
        return [
            fill
            for fill in _fills_between(source, start, end)
            if self._declarations.of(source, fill.start, names_in(fill.object)) == [declared]
        ]

    def _fills_by_name(self, name: str) -> list[Fill]:
        """A member or a global may be filled in any file."""
        files = [s for s in self._tree.find([name], [CPP]) if re.search(rf"\b{name}\b", s.text)]
        if any(self._is_written(s, name, 0, len(s.text), shared_only=True) for s in files):
            return []
        fills = (fill for source in files for fill in source.derive(fills_of))
        named = (fill for fill in fills if names_in(fill.object)[-1:] == [name])
        return [f for f in named if "." in f.object or "->" in f.object or not self._local(f, name)]

    def _local(self, fill: Fill, name: str) -> Declared | None:
        return self._declarations.local(fill.source, fill.start, name)

    def _is_written(
        self, source: Source, name: str, start: int, end: int, shared_only: bool = False
    ) -> bool:
        """Whether something other than a fill may change the variable or its removed fields."""
        code = source.derive(code_of)
        for offset in occurrences(code, name, start, end):
            first = operand_start(code, offset + len(name))
            if (
                shared_only
                and first == offset
                and self._declarations.local(source, offset + 1, name)
            ):
                continue
            suffixes = _SUFFIXES.match(code, offset + len(name))
            last = suffixes.end() if suffixes else offset
            member = re.compile(r"\s*(?:\.|->)\s*(\w+)").match(code, last)
            if member and member[1] in BY_NAME and is_modified(source, first, member.end()):
                return True
            is_replaced = member and member[1] in ("push_back", "emplace_back", "insert", "swap")
            if is_replaced or (not member and self._escapes(source, first, last)):
                return True
        return False

    def _escapes(self, source: Source, start: int, end: int) -> bool:
        code = source.derive(code_of)
        before = statement_before(code, start)
        call = re.search(r"(\w+)\s*\((?:(?:[^()]|\([^()]*\))*,)?[\s&*(]*\Z", before)
        if call and (call[1] in _NEVER_FILL or _FILL.match(f"{call[1]}(")):
            return bool(re.match(r"\s*=(?!=)", code[end : end + 9]))
        if _ALLOCATED.match(code, end) or re.search(r"\bconst\b[^=(]*=\s*&?\Z", before):
            return False
        if is_modified(source, start, end) or re.search(r"&\s*\w+\s*[=:]\s*\Z", before):
            return not (call and self._takes(source, call[1], r"const\s+\w+\s*\*"))
        writable = r"(?:[(,]\s*(?:struct\s+)?(?:\w*Prop\w*\s*[&*]|int\s*&))"
        return bool(call and (call[1] == "swap" or self._takes(source, call[1], writable)))

    def _takes(self, source: Source, function: str, parameter: str) -> bool:
        head = re.compile(rf"\b{function}\s*(?=\()[^;{{}}]*?{parameter}")
        return self._graph.reaches_text(source, head)

    def device_at(self, access: Access) -> str | None:
        """An expression for the device, which has the right value where the field is read."""
        if macro_at(access.use.source, access.start) or not is_pure(_plain(access.object)):
            return None
        return next(self._candidates(access), None)

    def _candidates(self, access: Access) -> Iterator[str]:
        struct, declared = _plain(access.object), self.declaration(access)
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
        if index and fills and all(f.object.endswith(f"[{_plain(f.device)}]") for f in fills):
            yield index[1]

    def _fill_above(self, access: Access, struct: str) -> Fill | None:
        """The fill that runs before the read on every path, with nothing changed since."""
        source, outline = access.use.source, self._graph.outline(access.use.source)
        scopes = outline.at(access.start).chain()
        function = scopes[0].function
        name = names_in(struct)[-1]
        fills = _fills_between(source, function.start, access.start) if function else []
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
        is_refilled = any(f.object == struct for f in _fills_between(source, fill.end, end))
        if is_refilled or self._is_written(source, name, fill.end, end):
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
            or self._is_written(source, name, start, self._horizon(access, start))
            for name in names
        )

    def is_in_lambda(self, source: Source, offset: int, outside: int) -> bool:
        """Whether a lambda starts between the two, which may not capture a new variable."""
        scopes = (s for s in self._graph.outline(source).at(offset).chain() if s.start > outside)
        return any(is_lambda(scope.code[scope.head_start : scope.start]) for scope in scopes)
