"""A piece of a build file that has to read differently from CUDA 13 on."""

from collections.abc import Iterable
from typing import NamedTuple

from codemods.model.source import Source


class Variant(NamedTuple):
    source: Source
    start: int
    end: int
    on_13: str  # Empty if the piece is left out.

    @property
    def written(self) -> str:
        return self.source.text[self.start : self.end]


def applied(variants: Iterable[Variant], source: Source, start: int, end: int) -> str:
    """A span of the file as it reads on CUDA 13."""
    pieces = []
    for variant in sorted(variants, key=lambda each: each.start):
        pieces += [source.text[start : variant.start], variant.on_13]
        start = variant.end
    return "".join([*pieces, source.text[start:end]])
