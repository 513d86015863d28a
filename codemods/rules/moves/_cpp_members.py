"""Finds the C++ members that are spelled like moved ones, and whose they are."""

from collections.abc import Iterable, Iterator

from codemods.analysis.moves.meaning import Resolver
from codemods.analysis.moves.table import Table, as_path
from codemods.model.change import Finding, Place
from codemods.model.languages import CPP
from codemods.model.moves import Kind, Move
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.model.words import words_in
from codemods.syntax.cpp.heads import CLASS, name_parts
from codemods.syntax.cpp.lexer import code_of, occurrences, opening, statement_before, token_before
from codemods.syntax.cpp.lookup import Meaning
from codemods.syntax.cpp.names import Path, declaration_at, written_at

from ._sightings import Owner, Sighting

_STANDARD = frozenset(
    """append assign at back begin c_str capacity cbegin cend clear close compare contains count
    data detach emplace emplace_back emplace_front empty end ends_with eof erase error exchange
    exists extension fail fetch_add fetch_sub filename fill find first flush front get good
    has_value imag index insert is_open join joinable length load lock lower_bound max max_size
    merge message min name notify_all notify_one now open pop pop_back pop_front push push_back
    push_front put rbegin read real release remove rend replace reserve reset resize rfind second
    seed set set_value shrink_to_fit size sort starts_with stem store str string substr swap top
    try_lock type unlock upper_bound use_count valid value value_or value_type wait wait_for what
    width write""".split()  # noqa: SIM905
)
_TYPE = r"((?:::)?\w+(?:::\w+)*)"
_DECLARED = regex(
    rf"(?:_ptr|Ptr|optional|Optional)<\s*(?:const\s+)?{_TYPE}\s*>[\s&]*$|{_TYPE}(?:[\s&*]|\bconst\b)+$"
)
_OVERRIDE = regex(r"[^;{]*\b(?:override|final)\b")
_MADE = regex(rf"\s*=\s*(?:new\s+|(?:std::)?make_(?:unique|shared)<)?{_TYPE}>?\s*[({{]")


def cpp_sightings(tree: Tree) -> Iterator[Sighting | Finding]:
    if not tree.options.moves or not (moves := tree.options.moves.of_kind(Kind.MEMBER)):
        return iter(())
    table = tree.shared(Table)
    finder = _Finder(table, tree.shared(Resolver), moves)
    found = list(table.tree.map(guarded(finder.sightings), table.find(finder.by_name, [CPP])))
    sure = (each for each in found if isinstance(each, Sighting) and each.owner is Owner.LIBRARY)
    clashes = finder.in_subclasses({each.moves[0] for each in sure})
    return (_with_clash(each, clashes) if isinstance(each, Sighting) else each for each in found)


def _with_clash(sighting: Sighting, clashes: dict[Move, Place | None]) -> Sighting:
    return sighting._replace(clash=sighting.clash or clashes.get(sighting.moves[0]))


class _Finder:
    def __init__(self, table: Table, resolver: Resolver, moves: list[Move]) -> None:
        self._table = table
        self._resolver = resolver
        self._lookup = resolver.lookup
        self.by_name: dict[str, list[Move]] = {}
        for move in moves:
            self.by_name.setdefault(move.last, []).append(move)

    def sightings(self, source: Source) -> Iterator[Sighting]:
        library, code = self._table.library, source.derive(code_of)
        for name in sorted(words_in(code).intersection(self.by_name)):
            site = self._lookup.site(source, len(code))
            is_user = library.is_among(site.files) or library.is_among(
                self._lookup.with_same_unit_files(site).files
            )
            for offset in occurrences(code, name):
                owner, moves = self._owner(source, offset, name)
                if owner and (is_user or owner is not Owner.UNKNOWN):
                    found = Sighting.at(source, offset, moves or self.by_name[name], owner)
                    yield found._replace(
                        is_common=name in _STANDARD,
                        has_strangers=library.has_strangers(site.files),
                        clash=self._hiding(source, offset, moves[0]) if moves else None,
                    )

    def _hiding(self, source: Source, offset: int, move: Move) -> Place | None:
        """A local variable that would hide the member's new name here."""
        is_bare = token_before(source.derive(code_of), offset)[0] not in (".", "->", "::")
        if not is_bare or move.new_last in ("", move.last):
            return None
        found = self._lookup.meant(source, offset, (move.new_last,), False)
        return self._first_declaration(each.path for each in found if "@" in "".join(each.path))

    def in_subclasses(self, moves: set[Move]) -> dict[Move, Place | None]:
        """For each move, a member of the project's that would come to hide or override it."""
        lookup, clashes = self._lookup, {}
        renamed = [move for move in moves if move.new_last not in ("", move.last)]
        for source in self._table.find({as_path(move.old)[-2] for move in renamed}, [CPP]):
            self._table.graph.reach(source)
        for move in renamed:
            scopes = (scope for scope, _ in lookup.kinds(move.new_last, False))
            derived = (s for s in scopes if as_path(move.old)[:-1] in lookup.ancestors(s))
            clashes[move] = self._first_declaration((*each, move.new_last) for each in derived)
        return clashes

    def _first_declaration(self, paths: Iterable[Path]) -> Place | None:
        """One that says `override` was migrated by hand, and does not count."""
        found = (each for path in paths for each in self._lookup.declarers(path, types_only=False))
        return min((s.place(at) for _, s, at in found if not _overrides(s, at)), default=None)

    def _owner(self, source: Source, offset: int, name: str) -> tuple[Owner | None, list[Move]]:
        """There is no owner where the word is not a member at all."""
        code = source.derive(code_of)
        token, start = token_before(code, offset)
        if token in (".", "->"):
            meanings = self._of_object(source, start, name)
            return self._judge(meanings, name) if meanings is not None else (Owner.UNKNOWN, [])
        written = written_at(code, offset, name)
        if not written:
            return (Owner.UNKNOWN if token == "::" else None), []
        declaration = declaration_at(self._table.graph.outline(source), written)
        if declaration and not written.parts[1:] and declaration.scope.head.kind != CLASS:
            return None, []
        meanings = self._resolver.before(source, written.start, written.parts, False)
        owner, moves = self._judge(meanings, name)
        if declaration and not moves and _overrides(source, offset):
            # It overrides something, and a base class that cannot be seen may have inherited that.
            is_own = any(
                self._lookup.resolve(self._lookup.site(source, offset), ("", *base, name))
                for m in meanings
                for base in self._lookup.ancestors(m.path[:-1])
            )
            return (Owner.OTHER if is_own else Owner.UNKNOWN), []
        if meanings or (declaration and not written.parts[1:]):
            is_member = (
                any(self._lookup.is_class(each.path[:-1]) for each in meanings) or declaration
            )
            return (owner if moves or is_member else None), moves
        # A class of the library that cannot be seen may have inherited it.
        scopes = self._lookup.enclosing(source, offset)
        is_open = token == "::" or any(map(self._lookup.has_bases, scopes))
        return (Owner.UNKNOWN if is_open and written.parts[0] != "std" else None), []

    def _judge(self, meanings: list[Meaning], name: str) -> tuple[Owner, list[Move]]:
        """A member that the project declares is the library's too if it overrides one."""
        paths = {each.path for each in meanings}
        for meaning in meanings:
            paths |= {(*base, name) for base in self._lookup.ancestors(meaning.path[:-1])}
        moves = [move for move in self.by_name[name] if as_path(move.old) in paths]
        return (Owner.LIBRARY, moves) if moves else (Owner.OTHER, [])

    def _of_object(self, source: Source, dot: int, name: str) -> list[Meaning] | None:
        """What the member means in the class of the object before it, if that is evident."""
        code, lookup = source.derive(code_of), self._lookup
        word, start = token_before(code, dot)
        if word == "this":
            return lookup.meant(source, start, (name,), False) or None
        if word in (")", "}"):  # It may be a temporary, as in `Box().area()`.
            word, start = token_before(code, opening(code, start))
            written = written_at(code, start, word) if word.isidentifier() else None
            return self._of_type(source, start, written.parts, name) if written else None
        if not word.isidentifier() or not written_at(code, start, word):
            return None
        found = [
            self._of_variable(other, offset, word, name)
            for meaning in lookup.meant(source, start, (word,), False)
            for _, other, offset in lookup.declarers(meaning.path, types_only=False)
        ]
        return found[0] if found and all(each == found[0] for each in found) else None

    def _of_variable(
        self, source: Source, offset: int, word: str, name: str
    ) -> list[Meaning] | None:
        code = source.derive(code_of)
        declared = _DECLARED.search(statement_before(code, offset))
        written = declared and (declared[1] or declared[2])
        if written == "auto":
            made = _MADE.match(code, offset + len(word))
            written = made and made[1]
        return self._of_type(source, offset, name_parts(written), name) if written else None

    def _of_type(self, source: Source, offset: int, parts: Path, name: str) -> list[Meaning] | None:
        if parts[0] == "std":
            return []
        return self._lookup.meant(source, offset, (*parts, name), False) or None


def _overrides(source: Source, offset: int) -> bool:
    return bool(_OVERRIDE.match(source.derive(code_of), offset, offset + 400))
