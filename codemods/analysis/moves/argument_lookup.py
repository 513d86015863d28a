"""The calls that find their function only because an argument's type shares its namespace.

Once the type leaves that namespace, such a call fails to compile or picks another overload.
"""

import re
from collections.abc import Iterator

from codemods.model.errors import Unreadable
from codemods.model.languages import CPP
from codemods.model.moves import Kind, Move
from codemods.model.source import Source
from codemods.syntax.cpp.heads import FUNCTION, NAMESPACE, read_head
from codemods.syntax.cpp.lexer import closing, code_of, occurrences, statement_before
from codemods.syntax.cpp.lookup import Lookup
from codemods.syntax.cpp.names import declaration_at, written_at

from .table import Table, as_path
from .uses import Role, State, Use

# The language and common libraries call these, so the project need not show a call.
_CALLED_UNSEEN = (
    *("swap", "begin", "end", "get", "hash_value", "make_error_code", "format_as", "tag_invoke"),
    *("to_json", "from_json", "serialize", "PrintTo", "AbslHashValue", "AbslStringify"),
)


def argument_lookups(table: Table, lookup: Lookup, users: list[Source]) -> Iterator[Use]:
    for old, move in table.names.items():
        if (
            move.new
            and not move.was_alias
            and move.kind is Kind.SYMBOL
            and not table.keeps_its_neighbours(old)
        ):
            sources = [s for s in users if old[-1] in s.text and s.path not in table.copies]
            yield from _MovedType(table, lookup, move).calls(sources)


def _any_of(words: set[str]) -> str:
    """A pattern for these whole words. It starts with their letters, which `re` finds soonest."""
    return "(?:{})\\b".format("|".join(rf"{word}(?<!\w{word})" for word in sorted(words)))


def _statement_around(code: str, offset: int) -> str:
    start, end = max(code.rfind(";", 0, offset), 0), code.find(";", offset)
    return code[start : end + 1] if end >= 0 else code[start:]


class _MovedType:
    def __init__(self, table: Table, lookup: Lookup, move: Move) -> None:
        self._table = table
        self._lookup = lookup
        self._move = move
        self._namespace = as_path(move.old)[:-1]
        self._types = {as_path(move.old)[-1]}

    def calls(self, sources: list[Source]) -> Iterator[Use]:
        sources = self._with_derived_types(sources)
        functions: set[str] = set()
        settled: set[tuple[Source, int]] = set()
        for source in sources:
            try:
                calls = self._calls_with_it(source)
                for name, offset in calls:
                    settled.add((source, offset))
                    yield from self._call(source, offset, name, is_evident=True)
                for name, offset in self._functions_among(source, calls):
                    functions.add(name)
                    if name in _CALLED_UNSEEN:
                        yield self._obstacle(source, offset, name)
            except Unreadable:
                continue  # It is reported when its names are rewritten.
        # A call elsewhere may pass the type without showing it, as a template does.
        for source in self._table.tree.find(functions, [CPP]):
            for name in sorted(functions.difference(_CALLED_UNSEEN)):
                for call in re.finditer(rf"\b{name}\s*\(", source.derive(code_of)):
                    if (source, call.start()) not in settled:
                        yield from self._call(source, call.start(), name, is_evident=False)

    def _with_derived_types(self, sources: list[Source]) -> list[Source]:
        """Notes the type's aliases and subclasses, and adds the files that name one of them."""
        known: set[str] = set()
        while known != self._types:
            known, it = set(self._types), _any_of(self._types)
            pattern = re.compile(
                rf"using\s+(\w+)\s*=[^;]*{it}|typedef\b[^;]*{it}[^;]*\b(\w+)\s*;"
                rf"|(?:class|struct)\s+(\w+)[\w\s]*:(?!:)[^;{{]*{it}"
            )
            codes = (source.derive(code_of) for source in sources)
            heads = (
                _statement_around(code, m.start()) for code in codes for m in re.finditer(it, code)
            )
            found = map(pattern.findall, heads)
            self._types |= {"".join(groups) for each in found for groups in each}
            others = self._table.tree.find(self._types - known, [CPP])
            sources = list(dict.fromkeys([*sources, *others]))
        return sources

    def _calls_with_it(self, source: Source) -> list[tuple[str, int]]:
        """The calls that have a value of the type among their arguments."""
        code = source.derive(code_of)
        values = set(re.findall(rf"{_any_of(self._types)}(?:[\s&*>]|const\b)+(\w+)", code))
        it = _any_of(self._types | values)
        values.update(re.findall(rf"auto[\s&*]+(\w+)\s*[=:{{][^;]*{it}", code))
        offsets = (at for word in self._types | values for at in occurrences(code, word))
        calls = set()
        for offset in offsets:
            before = statement_before(code, offset)
            start = offset - len(before)
            for call in re.finditer(r"\b(\w+)\s*\(", before):
                if closing(code, start + call.end() - 1) > offset:
                    calls.add((call[1], start + call.start()))
        return sorted(calls)

    def _functions_among(
        self, source: Source, calls: list[tuple[str, int]]
    ) -> Iterator[tuple[str, int]]:
        """The functions in the type's old namespace that have a parameter of the type."""
        for name, offset in calls:
            outline = self._table.graph.outline(source)
            scope, before = outline.at(offset), statement_before(outline.code, offset)
            is_beside = scope.head.kind == NAMESPACE and scope.path == self._namespace
            if is_beside and before.strip() and not before.endswith("::"):
                head = read_head(f"{before}{name}()")
                if head.kind == FUNCTION and head.name == (name,):
                    yield name, offset

    def _call(self, source: Source, offset: int, name: str, is_evident: bool) -> Iterator[Use]:
        lookup, function = self._lookup, (*self._namespace, name)
        outline = self._table.graph.outline(source)
        written = written_at(source.derive(code_of), offset, name)
        if not written or written.parts[1:] or declaration_at(outline, written):
            return
        if outline.at(offset).path[: len(self._namespace)] == self._namespace:
            return  # Ordinary lookup finds the function from inside its own namespace.
        site = lookup.site(source, offset)
        found = {meaning.path for meaning in lookup.resolve(site, (name,))}
        is_visible = bool(lookup.resolve(site, ("", *function)))
        is_member = any(lookup.is_class(path[:-1]) for path in found)
        if function in found or function in self._table.names or is_member:
            return
        if (
            is_evident
            and is_visible
            and {s for s, _ in lookup.kinds(name, False)} == {function[:-1]}
        ):
            edit = source.insert(offset, "::".join(("", *self._namespace, "")))
            detail = f"{self._move.old} is now {self._move.new}, so this call needs a qualifier"
            yield self._table.rewritable(source, offset, self._move, Role.NAME, detail, [edit])
        elif is_visible or not is_evident:
            yield self._obstacle(source, offset, name)

    def _obstacle(self, source: Source, offset: int, name: str) -> Use:
        move, namespace = self._move, "::".join(self._namespace)
        detail = (
            f"{move.old} is now {move.new}, so an argument of that type no longer leads a call to "
            f"{namespace}::{name}; qualify the calls, or move the function to the new namespace"
        )
        return self._table.use(source, offset, move, Role.NAME, State.ENTANGLED, detail)
