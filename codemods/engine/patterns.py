"""The patterns of a .gitignore file."""

import re
from collections.abc import Iterable

from codemods.model.regex import Regex

_WILDCARDS = {"**/": "(?:.*/)?", "/**": "/.+", "*": "[^/]*", "?": "[^/]"}
_SPECIAL = r"(\\.|(?<![^/])\*\*/|/\*\*\Z|[*?]|\[[!^]?[^][\\/]+\])"


class Patterns:
    def __init__(self, globs: Iterable[str]) -> None:
        self._last_first = [(expression(glob), not glob.startswith("!")) for glob in globs][::-1]

    def __bool__(self) -> bool:
        return bool(self._last_first)

    def verdict(self, path: str) -> bool | None:
        """Whether the last pattern that matches leaves the path out. A folder ends in a slash."""
        return next((out for pattern, out in self._last_first if pattern.fullmatch(path)), None)


def expression(glob: str) -> Regex:
    """Raises `re.error` for a range that runs backwards."""
    plain = glob.removeprefix("!")
    start = "" if "/" in plain.rstrip("/") else "(?:.*/)?"
    end = "/" if plain.endswith("/") else "/?"
    pieces = re.split(_SPECIAL, plain.removeprefix("./").strip("/"))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = map(_special, pieces[1::2])
    return re.compile(f"{start}{''.join(pieces)}(?<=[^/]){end}", re.S)


def _special(piece: str) -> str:
    if piece.startswith("\\"):
        return re.escape(piece[1])
    return _WILDCARDS.get(piece, piece.replace("[!", "[^"))
