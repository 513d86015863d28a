"""How much two sequences share at their start."""

from collections.abc import Sequence


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def shared_folders(path: str, other: str) -> int:
    """The more, the nearer two files are."""
    return shared_length(path.split("/")[:-1], other.split("/")[:-1])
