"""Follows an upstream's moves. The `tvm` family is one built-in set of them."""

from codemods.model.options import Options
from codemods.model.source import Source

_MANY = 50


def needles(options: Options) -> list[str]:
    entries = options.moves.entries if options.moves else []
    ends = {move.old.replace("::", "/").rpartition("/")[2] for move in entries}
    is_broad = len(ends) > _MANY or not "".join(ends).isascii()
    # Next to every file holds a dot.
    return [".", "::"] if is_broad or (options.moves and options.moves.upstream) else sorted(ends)


def wakes(source: Source, options: Options) -> bool:
    return any(needle in source.text for needle in needles(options))
