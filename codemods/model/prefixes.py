"""What sequences and paths share at their start."""

from collections.abc import Iterator, Sequence


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def folders_of(path: str) -> Iterator[str]:
    """The folders above a path, innermost first. Each ends in a slash, but the root's is empty."""
    while path := path.rpartition("/")[0]:
        yield path + "/"
    yield ""


def nearest(paths: Sequence[str], to: str) -> Sequence[str]:
    """Those of the paths that share the most folders with `to`."""
    for folder in folders_of(to) if len(paths) > 1 else ():
        if found := [path for path in paths if path.startswith(folder)]:
            return found
    return paths
