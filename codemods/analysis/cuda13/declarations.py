"""What type an expression such as `gpus[i].prop` has, as far as declarations show it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.heads import CLASS
from codemods.syntax.cpp.lexer import (
    flatten,
    is_word_at,
    occurrences,
    opening,
    skip_space_back,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.names import PARAMETER, VALUE, declaration_at, parameter_end, written_at
from codemods.syntax.cpp.scopes import Scope

# These give an element of a container, which has the type that the container's declaration names.
_ACCESSOR = r"(?:\.|->)(?:at|front|back|get|value|data|begin|find|second)\b"
_ALIAS = regex(
    r"typedef\s([^;{}]*?)(\w+)\s*;|using\s+(\w+)\s*=([^;]*);|#\s*define\s+(\w+)[ \t]+(\w+)[ \t]*$"
    r"|(?:struct|class)\s+(\w+)\s*:([^{;]*)\{",
    re.M,
)
_ENDS_DECLARATOR = regex(r"\s*(?:[;,\[]|=\s*\{)")
_MAX_HOPS = 5


class Declared(NamedTuple):
    source: Source
    offset: int
    name: str
    type: str  # all that stands before the name
    scope: Scope
    end: int  # where a parameter goes out of reach; 0 for any other name

    @property
    def is_local(self) -> bool:
        return bool(self.end or self.scope.function)

    @property
    def initializer(self) -> str:
        """It may also be what a range-based loop runs over."""
        code, start = self.scope.code, self.offset + len(self.name)
        value = re.compile(r"\s*[=:({]((?:[^;,(){}]|\((?:[^()]|\([^()]*\))*\))*)").match(
            code, start
        )
        return value[1].strip() if value else ""


def operand_start(code: str, end: int) -> int:
    """Where the postfix expression that ends at `end` starts."""
    start = skip_space_back(code, end)
    while start:
        if code[start - 1] in ")]":
            start = opening(code, start - 1)
            token, at = token_before(code, start)
            is_suffix = code[start] == "[" or (is_word_at(token, 0) and token != "return")
            if not is_suffix:
                return start
            start = at + len(token)
            continue
        start = token_before(code, start)[1]
        token, at = token_before(code, start)
        if token not in (".", "->", "::"):
            break
        start = skip_space_back(code, at)
    return start


def names_in(expression: str) -> list[str]:
    """`a`, `b` and `c` for `(*a[i].b->c())`. Empty for anything but such a chain."""
    text = re.sub(r"\s", "", expression)
    while inner := re.fullmatch(r"[*&](.*)|\(([^()]*(?:\([^()]*\)[^()]*)*)\)(.*)", text):
        text = "".join(filter(None, inner.groups()))
    flat = re.sub(r"[(\[] *[)\]]", "", flatten(re.sub(_ACCESSOR, "", text).replace("->", ".")))
    is_chain = re.fullmatch(r"(?:::)?\w+(?:(?:\.|::)\w+)*", flat)
    return [part.rpartition(":")[2] for part in flat.split(".")] if is_chain else []


class Declarations:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._by_scope = cache(self._read)
        self._outside_functions = cache(self._read_outside_functions)
        self.spellings = cache(self._spellings)

    def _read(self, source: Source, name: str) -> dict[Scope, list[Declared]]:
        found: dict[Scope, list[Declared]] = defaultdict(list)
        outline = self._graph.outline(source)
        code = outline.code
        for offset in occurrences(code, name):
            written = written_at(code, offset, name)
            declared = written and declaration_at(outline, written._replace(parts=(name,)))
            is_ended = _ENDS_DECLARATOR.match(code, offset + len(name))
            follows_struct = is_ended and token_before(code, offset)[0] == "}"
            if written and (follows_struct or (declared and declared.kind in (VALUE, PARAMETER))):
                is_parameter = declared and declared.kind == PARAMETER
                before = statement_before(code, written.start)
                if is_parameter:
                    before = re.split(r"\(|,(?![^<]*>)", before)[-1]
                end, scope = parameter_end(code, written) if is_parameter else 0, outline.at(offset)
                found[scope].append(Declared(source, offset, name, before, scope, end))
        return found

    def _read_outside_functions(self, source: Source, name: str) -> list[Declared]:
        files = self._graph.passing(
            self._graph.reach(source),
            ("word", name),
            lambda n: isinstance(n, Source) and name in n.text,
        )
        scopes = (self._by_scope(file, name) for file in files if isinstance(file, Source))
        return [d for each in scopes for found in each.values() for d in found if not d.is_local]

    def local(self, source: Source, offset: int, name: str) -> Declared | None:
        by_scope = self._by_scope(source, name)
        for scope in self._graph.outline(source).at(offset).chain():
            found = by_scope.get(scope, [])
            index = bisect_left(found, offset, key=lambda each: each.offset)
            for each in reversed(found[max(0, index - _MAX_HOPS) : index]):
                if each.is_local and (not each.end or offset < each.end):
                    return each
        return None

    def of(self, source: Source, offset: int, names: list[str]) -> list[Declared]:
        """The declarations that the last name of a chain may refer to."""
        macro = macro_at(source, offset)
        if not names or (macro and names[-1] in macro.parameters):
            return []
        *owners, name = names
        if not owners and not macro and (local := self.local(source, offset, name)):
            return [local]
        found = self._outside_functions(source, name)
        if owners and owners != ["this"]:
            found = [each for each in found if each.scope.head.kind == CLASS]
            classes = " ".join(each.type for each in self.of(source, offset, owners))
        else:
            classes = " ".join(self._graph.outline(source).at(offset).path)
        words = set(re.findall(r"\w+", classes))
        members = [each for each in found if words.intersection(each.scope.head.name[-1:])]
        free = [each for each in found if each.scope.head.kind != CLASS]
        return members or free or found

    def has_type(self, source: Source, offset: int, expression: str, wanted: str) -> bool | None:
        """None where no declaration shows it."""
        return self._has_type(source, offset, expression, self.spellings(source, wanted), 0)

    def _has_type(
        self, source: Source, offset: int, expression: str, wanted: frozenset[str], hops: int
    ) -> bool | None:
        verdicts = set[bool | None]()
        for each in self.of(source, offset, names_in(expression)):
            words = set(re.findall(r"\w+", each.type))
            if "auto" in words and hops < _MAX_HOPS:
                value = each.initializer
                is_named = wanted.intersection(re.findall(r"\w+", value))
                verdicts.add(
                    bool(is_named)
                    or self._has_type(each.source, each.offset, value, wanted, hops + 1)
                )
            else:
                verdicts.add(bool(words & wanted) or (None if _is_generic(each, words) else False))
        return verdicts.pop() if len(verdicts) == 1 else None

    def _spellings(self, source: Source, name: str) -> frozenset[str]:
        """The type's name, its aliases, and the classes that derive from it."""
        names, pending = {name}, [name]
        while pending:
            word = pending.pop()
            reach = self._graph.reach(source)
            files = self._graph.passing(reach, ("alias", word), partial(_has_alias_for, word))
            for file in (node for node in files if isinstance(node, Source)):
                fresh = {new for new, old in file.derive(_aliases) if word in old} - names
                names |= fresh
                pending += fresh
        return frozenset(names)


def _has_alias_for(word: str, node: Node) -> bool:
    if isinstance(node, str) or word not in node.text:
        return False
    return any(word in old for _, old in node.derive(_aliases))


def _aliases(source: Source) -> list[tuple[str, set[str]]]:
    """Each new name of a type, with the words that define it."""
    pairs = (
        (m[2] or m[3] or m[5] or m[7], m[1] or m[4] or m[6] or m[8] or "")
        for m in _ALIAS.finditer(source.text)
    )
    return [(new, set(re.findall(r"\w+", old))) for new, old in pairs]


def _template_parameters(source: Source) -> set[str]:
    return set(re.findall(r"[<,]\s*(?:typename|class)[\s.]+(\w+)", source.derive(statements_of)))


def _is_generic(declared: Declared, words: Iterable[str]) -> bool:
    unknown = {"auto", "decltype", "typename", *declared.source.derive(_template_parameters)}
    return not unknown.isdisjoint(words)
