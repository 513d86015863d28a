"""The two ways in which work stops."""

lazy from difflib import get_close_matches


class MigrationError(Exception):
    """The run cannot go on. The message is for the user."""


class Unreadable(Exception):
    """One file cannot be understood. It gets a finding, and the run goes on."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


def unknown_name(what: str, name: str, known: list[str]) -> MigrationError:
    """An error for a misspelt name, which suggests the nearest one."""
    nearest = get_close_matches(name, known, n=1, cutoff=0)
    return MigrationError(f"unknown {what} {name!r}; did you mean {nearest[0]!r}?")
