"""What a run would do to one project."""

from typing import TYPE_CHECKING, NamedTuple

from codemods.model.change import Change, Coverage, Edit, Finding, Harmless, apply_edits

# A named tuple reads its annotations at once, so a lazy import would load this on every run.
if TYPE_CHECKING:
    from codemods.model.moves import Moves


class FileChange(NamedTuple):
    path: str
    new_path: str | None  # None if the file is deleted
    old: bytes
    edits: tuple[Edit, ...]  # in order, and without overlap
    is_executable: bool = False
    is_new: bool = False  # `old` is then empty, and one edit holds the text

    @property
    def added_path(self) -> str | None:
        """The path that exists only afterwards, for a file that is created or moved."""
        return self.new_path if self.is_new or self.new_path != self.path else None

    @property
    def new(self) -> bytes:
        return apply_edits(self.old, self.edits) if self.new_path else b""


class Plan(NamedTuple):
    root: str  # absolute; every path in the plan starts here
    repository: str | None = None  # the top of the git work tree, where there is one
    files: tuple[FileChange, ...] = ()
    changes: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    harmless: tuple[Harmless, ...] = ()
    notes: tuple[str, ...] = ()
    moves: Moves | None = None  # those that it follows, declared or learned
