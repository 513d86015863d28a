"""The rules. A folder is a family, and each module in it without a leading `_` is a rule.

A rule defines `check(tree)`. Its docstring is its documentation.

A family's `__init__` defines `needles(options)`, the strings to search the project for, and
`is_relevant(source, options)`, which says whether a file may need anything. It may also define:

- `CMAKE_NEEDLES`, more strings that matter only in CMake files.
- `PREREQUISITES`, the rules whose results decide whether another's are safe.
- `mentions(tree)`, the findings for whatever its rules do not claim.
- `idle_rules(tree)`, the rules that surely have nothing to do and need not be imported.
- `start_searches(tree)`, which lets git look for what the rules will ask while they are imported.
"""

import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from codemods.model.errors import unknown_name
from codemods.model.options import Options
from codemods.model.source import Source

# Each family, and whether it is on by default.
FAMILIES = {
    "tvm": True,
    "moves": True,
    "nvtx3": True,
    "nvtx3-only": False,
    "cuda13": False,
    "launch-checks": False,
    "ranges": False,
}
# Dropping the fallback would break whatever still used the legacy header without one.
_IMPLIED = {"nvtx3-only": "nvtx3"}
# When the first family changes something and the second is off, the second's `advice` is asked.
# Its `start_advice` is called ahead of that, in the way of `start_searches`.
FOLLOW_UPS = {"nvtx3": "cuda13"}


class Rule(NamedTuple):
    family: str
    module: str

    @property
    def name(self) -> str:
        return f"{self.family}-{self.module.replace('_', '-')}"

    def load(self) -> ModuleType:
        return import_module(f"{load_family(self.family).__name__}.{self.module}")

    @property
    def documentation(self) -> str:
        return (self.load().__doc__ or "").strip()

    @property
    def summary(self) -> str:
        return self.documentation.partition("\n")[0]


def load_family(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def family_for(source: Source, options: Options) -> str | None:
    """The first of the selected families that the file concerns."""
    names = (name for name in FAMILIES if name in options.families)
    return next((name for name in names if load_family(name).is_relevant(source, options)), None)


def cmake_needles(family: ModuleType) -> list[str]:
    return getattr(family, "CMAKE_NEEDLES", [])


@cache
def all_rules() -> list[Rule]:
    return [
        Rule(family, file.removesuffix(".py"))
        for family in FAMILIES
        for file in sorted(os.listdir(os.path.join(__path__[0], family.replace("-", "_"))))
        if file.endswith(".py") and not file.startswith("_")
    ]


def all_names() -> list[str]:
    return [*FAMILIES, *(rule.name for rule in all_rules())]


def family_of(name: str) -> str | None:
    return next((rule.family for rule in all_rules() if rule.name == name), None)


def rules_named(names: Iterable[str]) -> list[Rule]:
    """The rules that the rule and family names stand for."""
    wanted = list(names)
    for name in wanted:
        if name not in all_names():
            raise unknown_name("rule", name, all_names())
    return [rule for rule in all_rules() if rule.name in wanted or rule.family in wanted]


def select_rules(select: Iterable[str] | None, ignore: Iterable[str]) -> list[Rule]:
    names = [name for name, is_on in FAMILIES.items() if is_on] if select is None else list(select)
    names += [_IMPLIED[name] for name in names if name in _IMPLIED]
    ignored = rules_named(ignore)
    return [rule for rule in rules_named(names) if rule not in ignored]


def with_prerequisites(rules: Iterable[Rule]) -> list[Rule]:
    """The rules, and those whose changes or findings decide whether theirs are safe."""
    found = set(rules)
    pending = list(found)
    while pending:
        rule = pending.pop()
        table: dict[Rule, list[Rule]] = getattr(load_family(rule.family), "PREREQUISITES", {})
        fresh = set(table.get(rule, ())) - found
        found |= fresh
        pending += fresh
    return [rule for rule in all_rules() if rule in found]
