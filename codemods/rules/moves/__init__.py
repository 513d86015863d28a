"""Follows an upstream's moves. They are declared, or learned from its history."""

from codemods.model.options import Options
from codemods.model.source import Source
from codemods.rules import Rule
lazy from codemods.analysis.moves.needles import needles_for

# A file that has the new header and the old names, or the reverse, does not compile.
_CPP = [Rule("moves", name) for name in ("include", "macro", "name", "source")]
PREREQUISITES = dict.fromkeys(_CPP, _CPP)


def needles(options: Options) -> list[str]:
    return needles_for(options.moves) if options.moves else []


def is_relevant(source: Source, options: Options) -> bool:
    return any(needle in source.text for needle in needles(options))
