"""Upstream moves as data."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from codemods.model.errors import MigrationError


class Kind(StrEnum):
    """What moved. The value is the name of its entries in a moves file."""

    HEADER = "header"
    SOURCE = "source"
    FOLDER = "folder"
    NAMESPACE = "namespace"
    SYMBOL = "symbol"  # a C++ name at namespace level
    MEMBER = "member"  # of a C++ class or enum
    MACRO = "macro"
    MODULE = "module"  # a Python module or package
    PYTHON = "python"  # a name in a Python module
    ATTRIBUTE = "attribute"  # of a Python class
    KEYWORD = "keyword"  # a parameter of a Python function
    STRING = "string"  # a name under which something is registered


PATH_KINDS = (Kind.HEADER, Kind.SOURCE, Kind.FOLDER)
NAME_KINDS = (Kind.SYMBOL, Kind.NAMESPACE)
CPP_KINDS = (*PATH_KINDS, *NAME_KINDS, Kind.MACRO)
PYTHON_KINDS = (Kind.MODULE, Kind.PYTHON)
# A move of one of these also moves everything that is written below it.
_CONTAINERS = (Kind.FOLDER, Kind.NAMESPACE, *PYTHON_KINDS)
_SPACES = {kind: kinds[0] for kinds in (PATH_KINDS, NAME_KINDS, PYTHON_KINDS) for kind in kinds}


def _space(kind: Kind) -> Kind:
    """Kinds whose names are written in the same places share one space of names."""
    return _SPACES.get(kind, kind)


def separator_of(kind: Kind) -> str:
    return "/" if kind in PATH_KINDS else "::" if kind in (*NAME_KINDS, Kind.MEMBER) else "."


def is_compound(word: str) -> bool:
    """Whether a name is made of several words, and so is unlikely to be anyone else's too."""
    return bool(re.search(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]", word))


def is_plain_path(path: str) -> bool:
    """A path is written into code and build files, so it may hold nothing with a meaning there."""
    return all(re.fullmatch(r"[\w.+@-]+", part) and part.strip(".") for part in path.split("/"))


def public_name(path: str) -> str:
    """How a header is included by the library's users."""
    return f"/{path}".rpartition("/include/")[2].lstrip("/")


class Move(NamedTuple):
    """A path or a name that changed. Without `new`, it has no certain successor."""

    kind: Kind
    old: str
    new: str | None = None
    # The old path of the header that declared a name, or that a source was folded into.
    header: str | None = None
    note: str = ""  # shown in findings
    library: str = ""  # the upstream's name, as users' paths and variables would hold it
    family: str = "moves"
    # For a name, the header that declares it now. For a dissolved header, what it included.
    includes: tuple[str, ...] = ()
    is_dissolved: bool = False  # A header is gone, and the moves of its names say where to.
    has_successors: bool = False  # A source is gone, but its code lives on where `note` says.
    was_alias: bool = False  # The old name only stood for the new one.
    is_shared: bool = False  # Other classes of the library still have a member of the old name.
    is_loaded: bool = False  # Importing the top package is enough to reach the new Python name.
    needs_review: bool = False  # The new name is not quite the same thing, as `note` says.
    arguments: int | None = None  # A macro kept its name, but no longer takes this many.

    @property
    def last(self) -> str:
        """The last part of the old name."""
        return self.old.rpartition(separator_of(self.kind))[2]

    @property
    def new_last(self) -> str:
        return (self.new or "").rpartition(separator_of(self.kind))[2]

    @property
    def without_successor(self) -> str:
        note = f" ({self.note})" if self.note else ""
        return f"{self.old} has no certain successor upstream{note}"


class Loss(NamedTuple):
    """An include or a namespace that a moved header no longer brings with it."""

    header: str
    include: str | None = None
    namespace: str | None = None
    names: tuple[str, ...] = ()  # patterns of the names that `include` provides
    unless: tuple[str, ...] = ()  # patterns of the includes that still bring it; `!` excepts


class UpstreamState(NamedTuple):
    """What an upstream holds at the end of the followed range."""

    library: str
    paths: frozenset[str]
    names: frozenset[str]
    # Folders that became submodules: their files live on, where this history cannot see them.
    handed_over: tuple[str, ...]
    includes: Mapping[str, tuple[str, ...]]  # what each public header includes, as it is spelled


class Moves:
    """A checked set of moves, whose chains resolve to their end."""

    def __init__(
        self,
        entries: Iterable[Move] = (),
        losses: Iterable[Loss] = (),
        upstreams: Iterable[UpstreamState] = (),
    ) -> None:
        self.entries = list(dict.fromkeys(entries))
        self.losses = list(dict.fromkeys(losses))
        self.upstreams: list[UpstreamState] = []
        self.upstreams += (each for each in upstreams if each not in self.upstreams)
        self._by_old: dict[tuple[Kind, str], list[Move]] = {}
        for move in self.entries:
            same = self._by_old.setdefault((_space(move.kind), move.old), [])
            if other := next((m for m in same if m.new != move.new and _meet(m, move)), None):
                raise MigrationError(
                    f"contradiction in moves: {move.kind.value} {move.old!r} becomes both "
                    f"{other.new or 'nothing'!r} and {move.new or 'nothing'!r}"
                )
            same.append(move)
        for move in self.entries:
            self.follow(move.kind, move.old, move.library)

    def __add__(self, other: Moves) -> Moves:
        return Moves(
            self.entries + other.entries,
            self.losses + other.losses,
            self.upstreams + other.upstreams,
        )

    def has_entry_for(self, move: Move) -> bool:
        return any(
            _meet(each, move) for each in self._by_old.get((_space(move.kind), move.old), ())
        )

    def of_kind(self, *kinds: Kind) -> list[Move]:
        """The moves of these kinds, each resolved to the end of its chain."""
        chosen = (move for move in self.entries if move.kind in kinds)
        return [self.follow(move.kind, move.old, move.library) or move for move in chosen]

    def path(self, old: str, library: str = "") -> Move | None:
        """Where a file ends up, if it moves. Two libraries may each have a file of one path."""
        return self.follow(Kind.HEADER, old, library)

    def name(self, old: str) -> Move | None:
        """What a qualified C++ name ends up as, if it changes."""
        return self.follow(Kind.SYMBOL, old)

    def follow(self, kind: Kind, old: str, library: str = "") -> Move | None:
        taken: dict[Move, None] = {}
        current: str | None = old
        while current and (step := self._step(Move(kind, current, library=library))):
            move, current = step
            if move in taken:
                chain = " -> ".join(repr(entry.old) for entry in (*taken, move))
                raise MigrationError(f"cycle in moves: {move.kind.value} {chain}")
            taken[move], library = None, library or move.library
            if move.new == move.old:  # Only its header changed.
                break
        if not taken:
            return None
        first, *_, last = *taken, move
        return last._replace(
            kind=first.kind,
            old=old,
            new=current,
            header=first.header,
            library=first.library,
            family=first.family,
            was_alias=first.was_alias,
            is_shared=first.is_shared,
        )

    def _step(self, wanted: Move) -> tuple[Move, str | None] | None:
        """The entry for the longest start of the name, and what it makes of the name."""
        old, separator = wanted.old, separator_of(wanted.kind)
        prefix = old
        while prefix:
            entries = self._by_old.get((_space(wanted.kind), prefix), ())
            move = next((each for each in entries if _meet(each, wanted)), None)
            if move and (prefix == old or move.kind in _CONTAINERS):
                # A folder may move into itself. What is there already has arrived.
                arrived = move.new and f"{old}{separator}".startswith(move.new + separator)
                if not (arrived and move.new and len(move.new) > len(prefix)):
                    return move, move.new and move.new + old[len(prefix) :]
            prefix = prefix.rpartition(separator)[0]
        return None


def _meet(first: Move, second: Move) -> bool:
    """Whether one name means the same thing in both. Each library's paths start at its own root."""
    libraries = {first.library, second.library} - {""}
    return first.kind not in PATH_KINDS or len(libraries) < 2
