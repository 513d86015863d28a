"""The places in C++ where a name cannot simply be written in another way."""

import re

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import NAMESPACE, name_parts
from codemods.syntax.cpp.lexer import closing, code_of, occurrences, skip_space, statement_before
from codemods.syntax.cpp.names import (
    PARAMETER,
    Path,
    Written,
    declaration_at,
    parameter_end,
    written_at,
)

# An argument's declaration is looked for this many characters back.
_MAX_DISTANCE = 10_000
_MEMBER_DEFINITION = regex(r"\s*(?:<[^;{}]{0,200}>\s*)?::\s*(?:operator\b|~?\s*\w+\s*[(=;{\[])")


class Context:
    def __init__(self, graph: IncludeGraph, source: Source) -> None:
        self._graph = graph
        self._source = source
        self._code = source.derive(code_of)
        self._outline = graph.outline(source)
        self._parameters: dict[str, list[range]] = {}

    def is_macro_fragment(self, written: Written) -> bool:
        """Whether it is an argument that its macro qualifies or pastes."""
        name, body = self._parameter_for(written)
        return bool(name and re.search(rf"(?:::|##)\s*{name}\b|\b{name}\s*##", body))

    def qualifier_in_macro(self, written: Written) -> Path:
        """What a macro puts before this argument, as `geo::name` in its body would."""
        name, body = self._parameter_for(written)
        found = re.search(rf"([\w:]+)::\s*{name}\b", body) if name else None
        return name_parts(found[1]) if found else ()

    def _parameter_for(self, written: Written) -> tuple[str, str]:
        """The macro's parameter that the name is given to, and the macro's body."""
        lead = self._code[max(0, written.start - 200) : written.start]
        call = re.search(r"\b([A-Z_][A-Z0-9_]*)\s*\(((?:[^(),]*,)*)\s*$", lead)
        found = call and self._graph.macro(self._source, call[1])
        if not (call and found):
            return "", ""
        return "".join(found[1].parameters[call[2].count(",") :][:1]), found[1].body

    def has_argument_from(self, written: Written, namespace: str) -> bool:
        """Whether it is called with a value whose type is written with the namespace."""
        start = skip_space(self._code, written.end)
        if not self._code.startswith("(", start):
            return False
        arguments = self._code[start : closing(self._code, start)]
        above = self._code[max(0, start - _MAX_DISTANCE) : start]
        declared = re.findall(rf"\b{namespace}::[\w:<>]+[\s&*]+(\w+)", above)
        return not {namespace, *declared}.isdisjoint(re.findall(r"\w+", arguments))

    def is_parameter(self, written: Written) -> bool:
        """Lookup knows a parameter in its body's braces, but not in the head or without a body."""
        name, code = written.parts[0], self._outline.code
        if name not in self._parameters:
            self._parameters[name] = [
                range(each.end, parameter_end(code, each))
                for offset in occurrences(code, name)
                if (each := written_at(code, offset, name))
                and (found := declaration_at(self._outline, each))
                and found.kind == PARAMETER
            ]
        return any(written.start in reach for reach in self._parameters[name])

    def defines_member(self, written: Written) -> bool:
        before = statement_before(self._outline.code, written.start)
        if self._outline.at(written.last).head.kind != NAMESPACE:
            return False
        if re.search(r"\btemplate\s*<.*\b(?:class|struct)\s*$", before, re.S):
            return True  # a specialization
        is_use = re.search(r"[=(]|\b(?:using|typedef|namespace)\b|[^:]:[^:]", before)
        return not is_use and bool(_MEMBER_DEFINITION.match(self._code, written.end))

    def is_operand(self, written: Written, old: Path) -> bool:
        """Of an operator that is found only because it shares the type's namespace."""
        scope = self._outline.at(written.last)
        is_beside = scope.head.kind == NAMESPACE and scope.parent and scope.path == old[:-1]
        before = statement_before(self._outline.code, written.start)
        return bool(is_beside and re.search(r"(?<!::)\boperator\b[^()]*\([^()]*$", before))
