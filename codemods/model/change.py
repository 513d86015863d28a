"""What a rule returns: changes and findings."""

from collections.abc import Iterable
from typing import NamedTuple

from codemods.model.errors import MigrationError


class Place(NamedTuple):
    """A path from the project's root, with a line and a column that count from 1."""

    path: str
    line: int = 1
    column: int = 1


class Edit(NamedTuple):
    """Replaces a byte range of the original file."""

    path: str
    start: int
    end: int
    text: bytes


class Change(NamedTuple):
    """Edits, a move or a deletion that are applied whole or not at all.

    Changes that share a key in `ties` stand and fall together. A change is also held back when
    a key in `needs` is, but does not hold that key back in turn.
    """

    place: Place
    message: str
    edits: tuple[Edit, ...] = ()
    ties: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    move_to: str | None = None
    delete: bool = False
    rule: str = ""

    @property
    def paths(self) -> set[str]:
        """The files that it writes. Empty for a change that only ties keys together."""
        paths = {edit.path for edit in self.edits}
        return paths | {self.place.path} if self.move_to or self.delete else paths


class Finding(NamedTuple):
    """A place that needs a person. It holds back the changes tied to a key in `blocks`."""

    place: Place
    message: str
    blocks: tuple[str, ...] = ()
    rule: str = ""


class Coverage(NamedTuple):
    """How many of the places that a rule looks for in one file are already in order."""

    path: str
    label: str
    done: int
    total: int


Result = Change | Finding | Coverage


def merge_edits(edits: Iterable[Edit]) -> list[Edit]:
    """Sort one file's edits. Identical edits merge, and a deletion swallows the edits inside it."""
    merged: list[Edit] = []
    for edit in sorted(dict.fromkeys(edits), key=lambda e: (e.start, e.end > e.start, -e.end)):
        if not merged or edit.start >= merged[-1].end:
            merged.append(edit)
        elif not merged[-1].text and edit.end <= merged[-1].end:
            continue
        elif not merged[-1].text and not edit.text:
            merged[-1] = merged[-1]._replace(end=edit.end)
        else:
            raise MigrationError(
                f"{edit.path}: two edits overlap at byte {edit.start}, which is a bug in "
                "nvtx-migrate; nothing was written. Run one family at a time with --select"
            )
    return merged


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits that `merge_edits` has put in order."""
    pieces: list[bytes] = []
    position = 0
    for edit in edits:
        pieces += (data[position : edit.start], edit.text)
        position = edit.end
    return b"".join([*pieces, data[position:]])
