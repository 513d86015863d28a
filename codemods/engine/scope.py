"""Which files a run may write."""

import re
from collections.abc import Iterator, Sequence

from codemods.model.errors import MigrationError

_WILDCARDS = {"**/": "(?:.*/)?", "/**": "/.+", "*": "[^/]*", "?": "[^/]"}
_SPECIAL = r"((?<![^/])\*\*/|/\*\*\Z|[*?]|\[[!^]?[\w.+-]+\])"


def _pattern(glob: str) -> re.Pattern[str]:
    """A .gitignore pattern as a regular expression on a path. A folder's ends with a slash."""
    plain = glob.removeprefix("!").replace("\\", "/")
    start = "" if "/" in plain.rstrip("/") else "(?:.*/)?"
    end = "/" if plain.endswith("/") else "/?"
    pieces = re.split(_SPECIAL, plain.removeprefix("./").strip("/"))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [_WILDCARDS.get(piece, piece.replace("[!", "[^")) for piece in pieces[1::2]]
    try:
        return re.compile(f"{start}{''.join(pieces)}(?<=[^/]){end}", re.S)
    except re.error as error:
        raise MigrationError(f"cannot exclude {glob!r}: {error.msg}") from error


def _prefixes(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


class Scope:
    def __init__(self, named: Sequence[str], exclude: Sequence[str]) -> None:
        self._named = set(named)
        # The last pattern that matches decides.
        self._exclude = [(_pattern(glob), not glob.startswith("!")) for glob in reversed(exclude)]

    def is_named(self, path: str) -> bool:
        return not self._named.isdisjoint(_prefixes(path))

    def is_excluded(self, path: str) -> bool:
        if not self._exclude:
            return False
        return any(
            self._matches(each if each == path else each + "/") for each in _prefixes(path) if each
        )

    def _matches(self, path: str) -> bool:
        return next((is_out for pattern, is_out in self._exclude if pattern.fullmatch(path)), False)

    def __contains__(self, path: str) -> bool:
        return self.is_named(path) and not self.is_excluded(path)
