"""Regular expressions that are compiled when they are first used.

A run uses few of the patterns in the modules that it imports, and compiling them all would take a
tenth of its time.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, Protocol


class Regex(Protocol):
    """What a lazy pattern and a compiled one share. The functions of `re` take only the latter."""

    @property
    def pattern(self) -> str: ...
    def search(self, string: str, pos: int = ..., endpos: int = ...) -> re.Match[str] | None: ...
    def match(self, string: str, pos: int = ..., endpos: int = ...) -> re.Match[str] | None: ...
    def fullmatch(self, string: str, pos: int = ..., endpos: int = ...) -> re.Match[str] | None: ...
    def findall(self, string: str, pos: int = ..., endpos: int = ...) -> list[Any]: ...
    def finditer(
        self, string: str, pos: int = ..., endpos: int = ...
    ) -> Iterator[re.Match[str]]: ...
    def split(self, string: str, maxsplit: int = ...) -> list[Any]: ...
    def sub(
        self, repl: str | Callable[[re.Match[str]], str], string: str, count: int = ...
    ) -> str: ...


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: str, flags: int = 0) -> Regex:
    return _LazyPattern(pattern, flags)
