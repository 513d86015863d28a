"""The options that rules read."""

from typing import TYPE_CHECKING, NamedTuple

# A named tuple reads its annotations at once, so a lazy import would load this on every run.
if TYPE_CHECKING:
    from codemods.model.moves import Moves


class Options(NamedTuple):
    families: frozenset[str] = frozenset()  # those with at least one selected rule
    qualify: str = "inline"
    nvtx3_include: str = "direct"
    launch_check: str | None = None
    range_template: str | None = None
    range_functions: str | None = None
    moves: Moves | None = None
