"""Splits source text into words."""

import re
from functools import cache


@cache
def _blanker(marks: str) -> bytes:
    return re.sub(rf"[^\w\x80-\xff{re.escape(marks)}]".encode(), b" ", bytes(range(256)))


def words_in(text: str, marks: str = "", among: set[bytes] | None = None) -> set[str]:
    """The runs of word characters and `marks` in source text, sooner than `re` finds them."""
    words = text.encode("latin-1", "replace").translate(_blanker(marks)).split()
    return {word.decode("latin-1") for word in (among.intersection(words) if among else set(words))}
