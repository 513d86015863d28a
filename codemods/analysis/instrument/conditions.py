"""`#if` conditions as expressions, and which builds they stand for."""

import re
from collections.abc import Iterable

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import Branch, Group, conditionals_of, negated

GPU_BUILD = regex(r"(?i)cuda|gpu|nvcc|hip|rocm|cplusplus")
SWITCH_NAME = regex(r"(?i)nvtx|profil|(?<![a-z])trac|instrument|annotat")


def all_of(conditions: Iterable[str]) -> str:
    parts = list(dict.fromkeys(filter(None, conditions)))
    return " && ".join(
        f"({p})" if len(parts) > 1 and re.search(r"\|\||\?", p) else p for p in parts
    )


def condition_of(branch: Branch) -> str:
    """When the branch is taken, which includes that no earlier one is."""
    return all_of([*(negated(each.condition) for each in branch.earlier), branch.condition])


def gpu_branches(source: Source, offset: int) -> list[Branch]:
    """The branches around `offset` that a build without CUDA, or a C file, may not take."""
    around = source.derive(conditionals_of).around(offset)
    return [branch for branch in around if GPU_BUILD.search(condition_of(branch))]


def deciding_branches(source: Source, offsets: Iterable[int]) -> list[list[Branch]]:
    """For each offset, the branches around it that decide whether any offset is compiled.

    An `#if` and its `#else` that each hold one of the offsets decide nothing.
    """
    chains = [source.derive(conditionals_of).around(offset) for offset in offsets]

    def is_exhausted(group: Group) -> bool:
        ends = {chain[-1] for chain in chains if chain}
        return not group.branches[-1].condition and ends.issuperset(group.branches)

    while spent := {chain[-1].group for chain in chains if chain and is_exhausted(chain[-1].group)}:
        chains = [chain[:-1] if chain and chain[-1].group in spent else chain for chain in chains]
    return chains
