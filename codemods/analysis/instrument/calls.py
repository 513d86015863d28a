"""Where a project calls a function or uses a macro."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from codemods.model.languages import is_unit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS, NAMESPACE
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    flatten,
    split_arguments,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.scopes import Scope

from .corpus import Corpus, offsets_of

_ARGUMENTS = regex(r"\s*(?:<(?!<)(?:[^;(){}]|\([^;(){}]*\))*?>\s*)?\(")
_KERNEL_USE = regex(r"\s*(?:<[^;(){}]*>\s*)?<< ?<")
_ACCESS = regex(r"(p(?:ublic|rotected|rivate))\s*:(?!:)")
_LIBRARIES = ("std", "thrust", "cub")
_QUALIFIER = regex(r"(?:\w+(?:< *>)?\s*)?::\s*(?:\w+(?:< *>)?\s*::\s*)*\Z")
_EXPRESSION = regex(r"[=?,]|<<|\b(?:return|else|do|throw|case|if|for|while)\b")
_TYPE_END = regex(r"(?:\w\s|(?<!-)>|[\w>]\s*[*&]+)\s*\Z")
_BODY = regex(r"[\w\s]*\{")
# A name that more files declare belongs to separate programs, whose calls are not ours.
_MAX_DECLARERS = 16


class Routine(NamedTuple):
    """A function's definition, or a macro's if there is no `scope`."""

    source: Source
    name: str
    scope: Scope | None = None

    @property
    def is_called_by_name(self) -> bool:
        """False for `main`, constructors, destructors, operators and macros such as `TEST`."""
        if not self.scope:
            return True
        is_special = self.name == "main" or self.scope.path[-2:-1] == (self.name,)
        return self.name.isidentifier() and not is_special and not self.name.isupper()

    @property
    def may_be_member(self) -> bool:
        scope = self.scope
        return bool(
            scope and scope.parent and (scope.head.name[1:] or scope.parent.head.kind == CLASS)
        )


class Use(NamedTuple):
    """A call, or another use such as taking the address."""

    source: Source
    start: int
    end: int  # past the `)` of a call
    is_call: bool
    qualifier: str = ""  # the word before `::`
    has_receiver: bool = False  # whether it is written as `object.name` or `pointer->name`


class _Mentions(NamedTuple):
    """What one file does with one name."""

    uses: list[Use]
    declarations: list[Use]  # definitions among them


class Calls:
    """There are no types to go by, so whatever may mean a routine is taken to mean it."""

    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._offsets: dict[tuple[Source, str], list[int]] = {}
        self._mentions = cache(self._classify)
        self._files = cache(tree.shared(Corpus).mentioning)
        self._declarers = cache(self._find_declarers)
        self._owners = cache(self._find_owners)

    def routine_at(self, source: Source, offset: int) -> Routine | None:
        if macro := macro_at(source, offset):
            return Routine(source, macro.name)
        function = self._graph.outline(source).context_at(offset).function
        return Routine(source, function.head.name[-1], function) if function else None

    def uses_of(self, routines: Collection[Routine]) -> dict[Routine, Iterator[Use]]:
        """Each file is searched once for all routines, and lexed only when its turn comes."""
        names: dict[Source, set[str]] = defaultdict(set)
        shared = {routine.name for routine in routines if not _is_private(routine)}
        wanted = ((source, name) for name in shared for source in self._files(name))
        for source, name in (*wanted, *((r.source, r.name) for r in routines)):
            if (source, name) not in self._offsets:
                self._offsets[source, name] = []
                names[source].add(name)
        for source, own in names.items():
            for offset, name in offsets_of(source.text, own):
                self._offsets[source, name].append(offset)
        return {routine: self._uses(routine) for routine in routines}

    def is_interface(self, routine: Routine) -> bool:
        """Whether a header offers the routine as a public member. `uses_of` must have seen it."""
        if not routine.scope or not routine.may_be_member or _is_private(routine):
            return False
        headers = (each for each in self._files(routine.name) if not is_unit(each.path))
        return any(
            _is_public_member(scope, each.start)
            and scope.head.name[-1:] == routine.scope.path[-2:-1]
            for header in headers
            for each in self._mentions(header, routine.name).declarations
            for scope in [self._graph.outline(header).at(each.start)]
        )

    def uses_in_own_file(self, routine: Routine) -> list[Use]:
        """`uses_of` must have seen the routine."""
        own = self._mentions(routine.source, routine.name).uses
        return [use for use in own if self._may_mean(use, routine)]

    def _uses(self, routine: Routine) -> Iterator[Use]:
        yield from self.uses_in_own_file(routine)
        if _is_private(routine):
            return
        is_common = len(self._files(routine.name)) > _MAX_DECLARERS
        if is_common and len(self._declarers(routine.name)) > _MAX_DECLARERS:
            return
        for source in self._files(routine.name):
            mentions = self._mentions(source, routine.name)
            for use in mentions.uses if source is not routine.source else ():
                is_possible = self._may_mean(use, routine) and self._sees(source, routine.name)
                if is_possible and not _is_to_own_definition(use, mentions):
                    yield use

    def _find_declarers(self, name: str) -> list[Source]:
        return [source for source in self._files(name) if self._mentions(source, name).declarations]

    def _find_owners(self, name: str) -> set[str]:
        """The classes and namespaces that declare the name."""
        return {
            each.qualifier or "".join(self._graph.outline(source).at(each.start).path[-1:])
            for source in self._declarers(name)
            for each in self._mentions(source, name).declarations
        }

    def _sees(self, source: Source, name: str) -> bool:
        """A header may rely on what its includers include, so it may see anything."""
        if not is_unit(source.path) or self._mentions(source, name).declarations:
            return True
        graph = self._graph
        headers = (each for each in self._files(name) if each is not source)
        direct = {node for _, node in graph.edges(source)}
        return any(
            (each in direct or graph.reach(source) & graph.bit(each))
            and self._mentions(each, name).declarations
            for each in sorted(headers, key=lambda each: each not in direct)
        )

    def _may_mean(self, use: Use, routine: Routine) -> bool:
        if not (scope := routine.scope):
            return True
        if use.has_receiver and not routine.may_be_member:
            return False
        if use.qualifier and use.qualifier not in scope.path:
            is_foreign = use.qualifier in _LIBRARIES or _is_private(routine)
            if is_foreign or use.qualifier in self._owners(routine.name):
                return False
        parameters = scope.head_start + scope.head.parameters
        if not use.is_call or "..." in scope.code[parameters : scope.start]:
            return True
        return _count(use.source, use.start) <= _count(routine.source, parameters)

    def _classify(self, source: Source, name: str) -> _Mentions:
        """Tell uses from declarations by the text around them, which needs no scopes."""
        mentions, code = _Mentions([], []), source.derive(code_of)
        statements, is_dead = source.derive(statements_of), source.derive(conditionals_of).is_dead
        for offset in self._offsets[source, name]:
            if (
                code[offset] == " "
                or is_dead(offset)
                or _KERNEL_USE.match(code, offset + len(name))
            ):
                continue
            use = _use_at(source, offset, offset + len(name))
            if statements[offset] == " " and not macro_at(source, offset):
                if token_before(code, offset)[0] == "define":
                    mentions.declarations.append(use)
            elif statements[offset] != " " and _is_declaration(
                statement_before(statements, offset)
            ):
                if use.is_call:
                    mentions.declarations.append(use)
            elif use.is_call or not use.has_receiver:
                mentions.uses.append(use)
        return mentions


def _use_at(source: Source, start: int, end: int) -> Use:
    code = source.derive(code_of)
    before, position = token_before(code, start)
    if before == "template":
        before, position = token_before(code, position)
    owner = token_before(code, position)[0] if before in ("::", ".", "->") else ""
    arguments = _ARGUMENTS.match(code, end)
    return Use(
        source,
        start,
        closing(code, arguments.end() - 1) + 1 if arguments else end,
        is_call=bool(arguments),
        qualifier=owner if before == "::" and owner != ">" else "",
        has_receiver=before in (".", "->") and owner != "this",
    )


def _is_declaration(lead: str) -> bool:
    """Whether a name after this text is being declared, as it follows a type."""
    if not lead.strip():
        return False
    flat = _QUALIFIER.sub("", flatten(lead))
    if flat.count("(") > flat.count(")") or _EXPRESSION.search(flat):
        return False
    # A macro on the line above may be a whole statement.
    return bool(_TYPE_END.search(flat)) and not re.fullmatch(r"\s*[A-Z\d_]+ *\n\s*", flat)


def _is_to_own_definition(use: Use, mentions: _Mentions) -> bool:
    """Whether the use means a function of its own file, as in a separate program."""
    code = use.source.derive(code_of)
    for each in () if use.has_receiver or use.qualifier else mentions.declarations:
        body = _BODY.match(code, each.end)
        is_outside = body and not each.end < use.start < closing(code, body.end() - 1)
        if is_outside and (
            not use.is_call or _count(use.source, use.start) == _count(use.source, each.start)
        ):
            return True
    return False


def _is_public_member(scope: Scope, offset: int) -> bool:
    if scope.head.kind != CLASS or "static" in statement_before(scope.code, offset).split():
        return False
    labels = _ACCESS.findall(scope.code, scope.start, offset)
    is_struct = not scope.code.startswith("class", scope.head_start + scope.head.name_start)
    return labels[-1] == "public" if labels else is_struct


def _is_private(routine: Routine) -> bool:
    """Whether only the routine's own file can name it."""
    if not is_unit(routine.source.path):
        return False
    if not (scope := routine.scope):
        return True
    is_static = re.search(r"\bstatic\b", scope.code[scope.head_start : scope.start])
    around = scope.chain()[1:-1]
    return bool(is_static) or any(s.head.kind == NAMESPACE and not s.head.name for s in around)


def _count(source: Source, offset: int) -> int:
    """How many items the first parentheses from `offset` on hold."""
    code = source.derive(code_of)
    start = code.index("(", offset)
    items = code[start + 1 : closing(code, start)]
    if not re.search(r"[(\[{<]", items):
        return items.count(",") + bool(items.strip())
    return len(split_arguments(items, 0, len(items)))
