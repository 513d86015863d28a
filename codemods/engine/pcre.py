"""Writes needles as the patterns that `git grep -P` finds soonest. Each pattern costs a pass."""

import re
from collections.abc import Collection
from itertools import groupby

from codemods.model.prefixes import shared_length

_MAX_GROUPS = 10
_MAX_UTF16_GROUPS = 2
# A short needle turns up by chance in base64, such as the pictures in a notebook.
_NOT_IN_BASE64 = "(?![a-z0-9+/]{200})"


def patterns_for(needles: Collection[str]) -> list[str]:
    # PCRE skips fastest over text if all the alternatives of a pattern start alike.
    groups = [list(group) for _, group in groupby(sorted(needles), lambda needle: needle[:2])]
    groups = groups if len(groups) <= _MAX_GROUPS else [sorted(needles)]
    patterns = [_any_of(group) + _NOT_IN_BASE64 for group in groups]
    # In UTF-16 a NUL stands between the letters, in either byte order.
    if len(groups) <= _MAX_UTF16_GROUPS:
        return patterns + [rf"\x00{_spaced(group)}" for group in groups]
    # One pass that stops at every NUL is slower in programs, but far quicker in text.
    return [*patterns, rf"\x00++(*SKIP)(?={_spaced(needles)})"]


def _spaced(needles: Collection[str]) -> str:
    """The needles from their second letter on, with a NUL between the letters."""
    words = sorted("\0".join(needle[1:] or needle) for needle in needles)
    return _any_of(words).replace("\0", r"\x00")


def _any_of(words: list[str]) -> str:
    """Sorted words share their first letters, since PCRE tries each alternative in turn."""
    if len(words) == 1 or "" in words:
        return re.escape(words[0])
    if start := words[0][: shared_length(words[0], words[-1])]:
        return re.escape(start) + _any_of([word[len(start) :] for word in words])
    groups = groupby(words, lambda word: word[0])
    return f"(?:{'|'.join(_any_of(list(group)) for _, group in groups)})"
