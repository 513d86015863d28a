"""Finds what may change a variable, other than a call that fills it."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.model.languages import CPP
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import code_of, occurrences, statement_before

from .declarations import Declarations, names_in, operand_start
from .fields import is_modified
from .fills import FILL, fills_between, fills_of
from .table import BY_NAME

ALLOCATED = regex(r"\s*=[^;]*(?:\bnew\b|alloc|make_unique|make_shared|NULL|nullptr|\{\s*\})")
_SUFFIXES = regex(r"(?:\s*\[[^\]]*\]|\s*\.\s*at\s*\([^()]*\))*")
_MEMBER = regex(r"\s*(?:\.|->)\s*(\w+)(\s*\()?")
_ASSIGNED = regex(r"\s*=(?!=)")
_NEVER_FILL = ("sizeof", "free", "cudaChooseDevice", "if", "assert")
# Any other method of a container may move its elements about.
_KEEP_ELEMENTS = ("size", "empty", "resize", "reserve", "data", "get", "clear", "front", "back")
_CONST_POINTER = r"const\s+\w+\s*\*"
_WRITABLE = r"(?:[(,]\s*(?:struct\s+)?(?:\w*Prop\w*\s*[&*]|int\s*&))"


class Writes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._declarations = tree.shared(Declarations)
        self.files_with = cache(self._files_with)
        self._writers = cache(self._functions_writing)
        self._is_array = cache(_is_array)

    def _files_with(self, name: str) -> list[Source]:
        return [s for s in self._tree.find([name], [CPP]) if any(occurrences(s.text, name))]

    def between(self, source: Source, name: str, start: int, end: int) -> Iterator[int]:
        """The places that may change the variable or its removed fields."""
        code = source.derive(code_of)
        for offset in occurrences(code, name, start, end):
            first = operand_start(code, offset + len(name))
            suffixes = _SUFFIXES.match(code, offset + len(name))
            last = suffixes.end() if suffixes else offset
            if member := _MEMBER.match(code, last):
                is_field = member[1] in BY_NAME and is_modified(source, first, member.end(1))
                if is_field or (member[2] and member[1] not in _KEEP_ELEMENTS):
                    yield offset
            elif self._escapes(source, name, first, last):
                yield offset

    def of_shared(self, source: Source, name: str) -> Iterator[int]:
        """The same for a member or a global, anywhere in the file."""
        code = source.derive(code_of)
        for offset in self.between(source, name, 0, len(code)):
            is_bare = operand_start(code, offset + len(name)) == offset
            if not (is_bare and self._declarations.local(source, offset + 1, name)):
                yield offset

    def through_calls(self, source: Source, name: str, start: int, end: int) -> bool:
        """Whether the code calls a function that may change or fill a member or a global."""
        called = set(re.findall(r"(\w+)\s*\(", source.derive(code_of)[start:end]))
        return bool(called and called & self._writers(name))

    def _functions_writing(self, name: str) -> set[str]:
        """Their callers count too, as far as they are in the files that have the name."""
        files = self.files_with(name)
        places = [(source, at) for source in files for at in self.of_shared(source, name)]
        fills = (fill for source in files for fill in source.derive(fills_of))
        places += [(f.source, f.start) for f in fills if names_in(f.object)[-1:] == [name]]
        found: set[str] = set()
        for source, offset in places:
            function = self._graph.outline(source).at(offset).function
            for writer in set(function.head.name[-1:] if function else ()) - found:
                found.add(writer)
                places += [(s, at) for s in files for at in occurrences(s.derive(code_of), writer)]
        return found

    def _escapes(self, source: Source, name: str, start: int, end: int) -> bool:
        code = source.derive(code_of)
        before = statement_before(code, start)
        call = re.search(r"(\w+)\s*\((?:(?:[^()]|\([^()]*\))*,)?[\s&*(]*\Z", before)
        if call and (call[1] in _NEVER_FILL or FILL.match(f"{call[1]}(")):
            return bool(_ASSIGNED.match(code, end))
        if call and call[1] == "memset":
            return self._wipes_a_fill(source, name, end)
        if ALLOCATED.match(code, end) or re.search(r"\bconst\b[^=(]*=\s*&?\Z", before):
            return False
        is_given_whole = call and code.endswith(name, 0, end) and self._is_array(source, name)
        is_aliased = re.search(r"&\s*\w+\s*[=:]\s*\Z", before)
        if is_given_whole or is_aliased or is_modified(source, start, end):
            return not (call and self._takes(source, call[1], _CONST_POINTER))
        if not call:
            return False
        is_taken = call[1] == "swap" or self._takes(source, call[1], _WRITABLE)
        return is_taken or self._is_writing_macro(source, call[1])

    def _wipes_a_fill(self, source: Source, name: str, offset: int) -> bool:
        """A struct is often cleared before it is filled, which does no harm."""
        code, function = source.derive(code_of), self._graph.outline(source).at(offset).function
        start, end = (function.start, function.end) if function else (0, len(code))
        following = next(occurrences(code, name, code.find(";", offset), end), end)
        fills = [f for f in fills_between(source, start, end) if name in names_in(f.object)]
        is_filled_next = any(fill.start < following < fill.end for fill in fills)
        return not is_filled_next and any(fill.start < offset for fill in fills)

    def _takes(self, source: Source, function: str, parameter: str) -> bool:
        head = re.compile(rf"\b{function}\s*(?=\()[^;{{}}]*?{parameter}")
        return self._graph.reaches_text(source, head)

    def _is_writing_macro(self, source: Source, name: str) -> bool:
        if not (found := self._graph.macro(source, name)):
            return False
        macro = found[1]
        return any(
            re.search(rf"[(,=]\s*&[\s(]*{each}\b|\b{each}\)?\s*(?:=(?!=)|\+\+|--)", macro.body)
            for each in macro.parameters
        )


def _is_array(source: Source, name: str) -> bool:
    return bool(re.search(rf"\b{name}\s*\[", source.derive(code_of)))
