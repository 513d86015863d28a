"""How much two sequences share at their start."""

from collections.abc import Sequence


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def nearest(paths: Sequence[str], to: str) -> Sequence[str]:
    """Those of the paths that share the most folders with `to`."""
    while to := to.rpartition("/")[0]:
        folder = to + "/"
        if found := [path for path in paths if path.startswith(folder)]:
            return found
    return paths
