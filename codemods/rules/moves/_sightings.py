"""A place that has a member spelled like one that moved, in either language."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from codemods.model.change import Change, Edit, Group, Place
from codemods.model.languages import CPP
from codemods.model.moves import Move, separator_of
from codemods.model.source import Source
from codemods.syntax import python_outline
from codemods.syntax.cpp import lexer


class Owner(Enum):
    LIBRARY = auto()  # The class is the one whose member moved, or derives from it.
    OTHER = auto()  # The project has a member of this name, or takes one from elsewhere.
    UNKNOWN = auto()


class Sighting(NamedTuple):
    moves: tuple[Move, ...]  # those that it may be a use of
    owner: Owner
    place: Place
    edit: Edit
    names_the_class: bool
    is_common: bool = False  # Another library is likely to have a member of this name.
    has_strangers: bool = False  # The file uses other libraries, whose members cannot be seen.
    clash: Place | None = None  # The project's own name there is the member's new one.

    @staticmethod
    def at(source: Source, offset: int, moves: Iterable[Move], owner: Owner) -> Sighting:
        moves = tuple(moves)
        code = source.derive(lexer.code_of if source.language == CPP else python_outline.code_of)
        edit = source.edit(offset, offset + len(moves[0].last), moves[0].new_last)
        classes = (move.old.split(separator_of(move.kind))[-2] for move in moves)
        # A handle is commonly named like the class that it points to, without its ending.
        names = {re.sub(r"(?<=\w)(?:Node|Obj|Impl)$", "", name) for name in classes}
        is_named = owner is Owner.UNKNOWN and any(
            re.search(rf"\b{name}(?:Node|Obj|Impl)?\b", code) for name in names
        )
        return Sighting(moves, owner, source.place(offset), edit, is_named)

    def change(self, message: str, ties: Iterable[Group]) -> Change:
        return Change(self.place, message, (self.edit,), tuple(ties))
