"""Checks the error of each kernel launch."""

from codemods.model.options import Options
from codemods.model.source import Source

CHEVRONS = ["<<<", "<< <"]


def needles(options: Options) -> list[str]:
    return [*CHEVRONS, "LastError"]


def wakes(source: Source, options: Options) -> bool:
    return any(chevrons in source.text for chevrons in CHEVRONS)
