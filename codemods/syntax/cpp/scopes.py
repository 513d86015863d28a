"""The braces of a file, as a tree of scopes."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from codemods.model.errors import Unreadable
from codemods.model.limits import check_nesting
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import Group, conditionals_of
from codemods.syntax.cpp.heads import CLASS, FUNCTION, LINKAGE, NAMESPACE, Head, read_head
from codemods.syntax.cpp.lexer import skip_space, statements_of
from codemods.syntax.cpp.macros import Macro

# Finds the definition of a macro that the file uses.
MacroFinder = Callable[[str], Macro | None]

_MACRO_LINE = regex(
    # The lookahead takes the indent for good, or each blanked comment would be walked back.
    r"\n(?=([ \t]*))\1(?P<name>[A-Z_][A-Z0-9_]+)\b(?:\((?P<arguments>[^()\n]*)\))?;?[ \t]*(?=\n|\Z)"
)
_SCOPE_MACRO = regex(r"NAMESPACE|BEGIN|END|OPEN|CLOSE|START|(?<![A-Z])NS(?![A-Z])")
_MACRO_USE = regex(r"\b([A-Z_][A-Z0-9_]+)\b(?:\(([^()]*)\))?")
_MAX_EXPANSIONS = 4
_MAX_HEAD = 16384


class Scope:
    """From a `{` to its `}`. The head is read only when someone asks, as few ever are."""

    # The scopes that other `#if` branches open in this one's place.
    twins: tuple[Scope, ...] = ()

    def __init__(self, code: str, parent: Scope | None, start: int) -> None:
        self.code = code
        self.parent = parent
        self.start = start
        self.end = len(code)
        self.depth: int = parent.depth + 1 if parent else 0
        self.previous: Scope | None = parent.last_child if parent else None
        self.last_child: Scope | None = None

    @cached_property
    def children(self) -> list[Scope]:
        """Ask only once the file's outline is complete."""
        children, child = [], self.last_child
        while child:
            children.append(child)
            child = child.previous
        return children[::-1]

    @property
    def holds_declarations(self) -> bool:
        return self.head.kind in (NAMESPACE, LINKAGE, CLASS)

    @cached_property
    def head_start(self) -> int:
        """Where the declaration or statement that owns the brace starts."""
        if not self.parent:
            return 0
        scope, code = self, self.code
        while True:
            floor = (scope.previous.end if scope.previous else self.parent.start) + 1
            floor = min(floor, scope.start)
            semicolon = code.rfind(";", floor, scope.start)
            start = skip_space(code, max(floor, semicolon + 1))
            # Braces inside a head, as in `A() : x{1}, y{2} {`, do not end it.
            continues = semicolon < 0 and code[start : start + 1] in ",).>({"
            if not (continues and scope.previous and self.parent.holds_declarations):
                return max(start, self.start - _MAX_HEAD)
            if "head_start" in vars(scope.previous) or self.start - start > _MAX_HEAD:
                return max(vars(scope.previous).get("head_start", 0), self.start - _MAX_HEAD)
            scope = scope.previous

    @cached_property
    def head(self) -> Head:
        if not self.parent:
            return Head(NAMESPACE)
        return read_head(self.code[self.head_start : self.start], self.parent.holds_declarations)

    def chain(self) -> list[Scope]:
        """This scope and those around it, innermost first, down to the file's."""
        scopes = [self]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes

    @property
    def function(self) -> Scope | None:
        return next((scope for scope in self.chain() if scope.head.kind == FUNCTION), None)

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The qualified name, as written. Inline and unnamed namespaces add nothing."""
        outer = self.parent.path if self.parent else ()
        is_named = self.head.kind in (NAMESPACE, CLASS, FUNCTION) and not self.head.is_inline
        return outer + self.head.name if is_named else outer


class Outline:
    def __init__(self, source: Source, find_macro: MacroFinder | None = None) -> None:
        self.code = source.derive(statements_of)
        self.root = Scope(self.code, None, -1)
        self._offsets = [-1]
        self._scopes = [self.root]
        self._unbalanced: int | None = None
        self._ends: dict[Group, list[Scope]] = {}
        self._starts: dict[Group, Scope] = {}
        position = 0
        for offset, event in sorted(self._events(source, find_macro), key=lambda each: each[0]):
            self._scan(position, offset)
            position = offset
            if isinstance(event, Group):
                self._switch_branch(event, offset)
            elif event:
                self._open(offset)
                vars(self._scopes[-1]).update(head=event, head_start=offset)
            else:
                self._close(offset)
        self._scan(position, len(self.code))
        if self._scopes[-1] is not self.root:
            self._unbalanced = self._scopes[-1].start

    def at(self, offset: int) -> Scope:
        return self._scopes[bisect_right(self._offsets, offset - 1) - 1 if offset else 0]

    def context_at(self, offset: int) -> Scope:
        """The same, but a function's parameters and initializers are in the function already."""
        scope = self.at(offset)
        if scope.function:
            return scope
        outer = next(each for each in scope.chain() if each.holds_declarations)
        following = bisect_right(outer.children, offset, key=lambda child: child.start)
        for index in range(following, len(outer.children)):
            child = outer.children[index]
            if child.head_start > offset:
                break
            if child.head.kind == FUNCTION and child.head_start + child.head.parameters < offset:
                return child
        return scope

    def require_balance(self) -> None:
        """Context may be read from a file with odd braces, but no edit may rest on them."""
        if self._unbalanced is not None:
            raise Unreadable("its braces do not balance", self._unbalanced)

    def declarative_scopes(self, with_classes: bool = True) -> Iterator[Scope]:
        """The file's scope, and the namespaces and classes outside functions."""
        pending = [self.root]
        while pending:
            scope = pending.pop()
            if not with_classes and scope.head.kind == CLASS:
                continue
            yield scope
            pending += [child for child in reversed(scope.children) if child.holds_declarations]

    def functions(self) -> list[Scope]:
        found = [
            child
            for scope in self.declarative_scopes()
            for child in scope.children
            if child.head.kind == FUNCTION
        ]
        return sorted(found, key=lambda scope: scope.start)

    def _enter(self, offset: int, scope: Scope) -> None:
        self._offsets.append(offset)
        self._scopes.append(scope)

    def _open(self, offset: int) -> None:
        parent = self._scopes[-1]
        scope = Scope(self.code, parent, offset)
        check_nesting(scope.depth, offset)
        parent.last_child = scope
        self._enter(offset, scope)

    def _close(self, offset: int) -> None:
        scope = self._scopes[-1]
        if scope.parent:
            scope.end = offset
            self._enter(offset, scope.parent)
        elif self._unbalanced is None:
            self._unbalanced = offset

    def _scan(self, start: int, end: int) -> None:
        """`find` skips the text between braces many times faster than a pattern does."""
        find = self.code.find
        opener, closer = find("{", start, end), find("}", start, end)
        while opener >= 0 or closer >= 0:
            if closer < 0 or 0 <= opener < closer:
                self._open(opener)
                opener = find("{", opener + 1, end)
            else:
                self._close(closer)
                closer = find("}", closer + 1, end)

    def _switch_branch(self, group: Group, offset: int) -> None:
        """Each branch starts in the scope of the `#if`. The first live one decides the end."""
        if group not in self._starts:
            self._starts[group], self._ends[group] = self._scopes[-1], []
            return
        before, ends = self._starts[group], self._ends[group]
        ends.append(self._scopes[-1])
        if len(ends) < len(group.branches):
            self._enter(offset, before)
            return
        live = [end for end, branch in zip(ends, group.branches, strict=True) if not branch.is_dead]
        after = live[0] if live else before
        for end in ends:
            for scope in end.chain() if end not in (after, before) else ():
                if scope.start > group.start and scope not in after.chain():
                    scope.end = scope.start  # the brace that closes it belongs to its twin
        if after.start > group.start:
            after.twins = tuple(end for end in live[1:] if end is not after) or (before,)
        self._enter(offset, after)

    def _events(
        self, source: Source, find_macro: MacroFinder | None
    ) -> Iterator[tuple[int, Group | Head | None]]:
        """Branches of `#if`, and the scopes that macros open (a head) and close (None)."""
        for group in source.derive(conditionals_of).groups:
            if group.endif:
                for branch in group.branches:
                    yield branch.directive.start, group
                yield group.endif.start, group
        for line in scope_macros(self.code):
            for head in _macro_scopes(line["name"], line["arguments"] or "", find_macro):
                yield line.start("name") - 1, head


def scope_macros(code: str) -> Iterator[re.Match[str]]:
    """The lines that are one macro, named as if it opened or closed a scope."""
    return (line for line in _MACRO_LINE.finditer("\n" + code) if _SCOPE_MACRO.search(line["name"]))


def _expansion(name: str, arguments: str, find_macro: MacroFinder | None, depth: int = 0) -> str:
    """What a scope macro stands for. Without a definition, its name has to tell."""
    if not (macro := find_macro(name) if find_macro and depth < _MAX_EXPANSIONS else None):
        if "NAMESPACE" in name and re.search("BEGIN|OPEN|START", name):
            return f"namespace {arguments or name} {{"
        return "}" if "NAMESPACE" in name and re.search("END|CLOSE", name) else ""

    def expand(use: re.Match[str]) -> str:
        if use[1] == name or not _SCOPE_MACRO.search(use[1]):
            return use[0]
        return _expansion(use[1], use[2] or "", find_macro, depth + 1) or use[0]

    values = dict(zip(macro.parameters, arguments.split(","), strict=False))
    body = re.sub(r"\w+", lambda word: values.get(word[0], word[0]), macro.body)
    return body if "{" in body or "}" in body else _MACRO_USE.sub(expand, body)


def _macro_scopes(name: str, arguments: str, find_macro: MacroFinder | None) -> list[Head | None]:
    body = _expansion(name, arguments, find_macro)
    events: list[Head | None] = []
    for text, brace in re.findall(r"([^{}]*)([{}])", body[: max(map(body.rfind, "{}")) + 1]):
        if brace == "}" and events and events[-1]:
            events.pop()
        else:
            events.append(read_head(text.rpartition(";")[2]) if brace == "{" else None)
    return events
