"""Which files a run may write."""

import re
from collections.abc import Iterator, Sequence


def _pattern(glob: str) -> str:
    """A .gitignore pattern as a regular expression on a path or one of its folders."""
    glob = glob.replace("\\", "/")
    is_anchored = "/" in glob.rstrip("/")
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/?|[*?]|\[!?[\w.-]+\])", glob.removeprefix("./").strip("/"))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [wildcards.get(piece, piece.replace("[!", "[^")) for piece in pieces[1::2]]
    return ("" if is_anchored else "(?:.*/)?") + "".join(pieces) + r"(?:/|\Z)"


def _prefixes(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


class Scope:
    def __init__(self, named: Sequence[str], exclude: Sequence[str]) -> None:
        self._named = set(named)
        self._exclude = "|".join(map(_pattern, exclude))

    def is_named(self, path: str) -> bool:
        return not self._named.isdisjoint(_prefixes(path))

    def is_excluded(self, path: str) -> bool:
        return bool(self._exclude and re.match(self._exclude, path, re.S))

    def __contains__(self, path: str) -> bool:
        return self.is_named(path) and not self.is_excluded(path)
