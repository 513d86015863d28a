"""Says whether the conditions of a build already account for CUDA 13."""

import re
from collections.abc import Iterable
from functools import partial

from codemods.analysis.toolkit import Toolkit
from codemods.build.conditions import all_hold
from codemods.build.model import Condition
from codemods.model.regex import regex
from codemods.model.source import Source

from .table import NAMES_13, NEW, OLD

# The pattern of a shell's `case` for a toolkit's version, such as `11_*` or `12.[0-7]`.
_OLD_CASE = regex(r"""["']?(?:[7-9]|1[0-2])[._]["']?[\d*\[]""")
_INLINE_CHOICE = regex(
    r"(?:\$\{BEFORE_CUDA_13:\+[^}]*|\$BEFORE_CUDA_13[^)\n]*|cuda_13_or_later \? [^)]*)\Z"
)


def _judge(toolkit: Toolkit, test: str) -> bool | None:
    if _OLD_CASE.match(test) and "13" not in test:
        return None if toolkit != NEW else False
    # Make compares what a command prints: `echo $?` gives 0 for true, and `expr` gives 1.
    made = re.fullmatch(
        r"equal\(\$\(shell (?:test|expr|\[) ([^;&|]*?)\]?\s*(; *echo \$\$\?|&& echo \w+)?\s*\)"
        r"\s*,\s*(\w+)\)",
        test,
    )
    if not made:
        return toolkit.judge_build(test)
    verdict = toolkit.judge_build(made[1].strip())
    is_for_true = (made[3] == "0") == (made[2] or "").startswith(";")
    return None if verdict is None else verdict == is_for_true


def holds_on_13(conditions: Iterable[Condition]) -> bool | None:
    return all_hold(conditions, partial(_judge, NEW))


def is_deliberate(conditions: Iterable[Condition]) -> bool:
    """Whether one of the tests tells CUDA 13 from the toolkit before it."""
    for condition in conditions:
        old, new = (all_hold([condition], partial(_judge, each)) for each in (OLD[-1], NEW))
        is_understood = None not in (old, new)
        if old != new if is_understood else NAMES_13.search(condition.test):
            return True
    return False


def is_only_for_13(conditions: Iterable[Condition]) -> bool:
    given = list(conditions)
    return all(all_hold(given, partial(_judge, each)) is False for each in OLD)


def is_exposed(conditions: Iterable[Condition]) -> bool:
    """Whether a word may take effect on CUDA 13. A test that names 13 is trusted if unclear."""
    given = list(conditions)
    unclear = [c for c in given if holds_on_13([c]) is None and not is_only_for_13([c])]
    return holds_on_13(given) is not False and not is_deliberate(unclear)


def is_chosen_inline(source: Source, offset: int) -> bool:
    """Whether it is in a choice that the shell or Meson makes within one statement."""
    before = source.text[max(0, offset - 2000) : offset]
    return bool(_INLINE_CHOICE.search(before))
