"""Follows an upstream's moves. The `tvm` family is one built-in set of them."""

from typing import TYPE_CHECKING

from codemods.model.options import Options
from codemods.model.source import Source

if TYPE_CHECKING:
    from codemods.model.moves import Moves

_MANY = 50


def needles_for(moves: "Moves") -> list[str]:
    """The last part of each old path and name, and the object file of each source."""
    ends = {move.old.replace("::", "/").rpartition("/")[2] for move in moves.entries}
    objects = {
        end.rpartition(".")[0] + ".o" for end in ends if end.endswith((".cc", ".cpp", ".c", ".cu"))
    }
    is_searchable = all(end.isascii() and end.isprintable() for end in ends)
    is_broad = moves.upstream or len(ends) > _MANY or not is_searchable
    return [".", ";"] if is_broad else sorted(ends | objects)  # every file holds one of the two


def needles(options: Options) -> list[str]:
    return needles_for(options.moves) if options.moves else []


def wakes(source: Source, options: Options) -> bool:
    return any(needle in source.text for needle in needles(options))
