"""Where a file defines a name, in which builds, and whether two files mean the same by it."""

import re
from functools import reduce
from operator import or_

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    occurrences,
    skip_space,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import Macro, definitions_in

from .conditions import GPU_BUILD, SWITCH_NAME, condition_of, deciding_branches

_ABOUT_RUNTIME = regex(r"\bcuda[A-Z]|(?i:nvtx)")
_CLASS_KEY = r"\b(?:class|struct)\b[^;{}()]*\Z"
# By the character after the name.
_BEFORE_DEFINED_NAME = {
    "{": _CLASS_KEY,
    ":": _CLASS_KEY,
    "=": r"(?:using|auto)\s+\Z",
    "(": r"(?:void|bool|int|auto|cudaError(?:_t)?)\s+\Z",
}


def definitions(code: str, name: str) -> list[int]:
    """Where a class, an alias or a function of this name is declared."""
    found = []
    for at in occurrences(code, name):
        after = skip_space(code, at + len(name))
        before = _BEFORE_DEFINED_NAME.get(code[after : after + 1])
        if before and re.compile(before).search(code, max(0, at - 200), at):
            found.append(at)
    return found


def places_of(source: Source, name: str) -> tuple[list[int], list[int]]:
    """Where the file defines a name, and where it undefines it."""
    code, last = source.derive(code_of), name.rpartition("::")[2]
    verbs = {at: token_before(code, at)[0] for at in occurrences(code, last)}
    defined = [at for at, verb in verbs.items() if verb == "define"] or definitions(code, last)
    return defined, [at for at, verb in verbs.items() if verb == "undef"]


def conditions_for(source: Source, name: str) -> set[str]:
    """What a build must switch on, apart from CUDA, for the file to define the name."""
    chains = deciding_branches(source, places_of(source, name)[0])
    shared = [b for chain in chains[:1] for b in chain if all(b in each for each in chains)]
    # `#ifndef NAME` around a default leaves the name defined either way.
    conditions = {condition_of(branch) for branch in shared} - {f"!defined({name})"}
    others = {c for c in conditions if c.startswith("!") or GPU_BUILD.search(c)}
    return {c for c in conditions if c not in others or SWITCH_NAME.search(c)}


def is_defined_in_every_build(source: Source, name: str) -> bool:
    return [] in deciding_branches(source, places_of(source, name)[0])


def is_used_in_every_build(name: str, users: tuple[Source, ...]) -> bool:
    return any(
        not user.derive(conditionals_of).around(at)
        for user in users
        for at in occurrences(user.derive(statements_of), name)
    )


def namesakes_among(
    graph: IncludeGraph, name: str, definers: tuple[Source, ...], users: tuple[Source, ...]
) -> int:
    """The files that define another macro of this name than the one that its users know."""
    if len(definers) < 2 or not users:
        return 0
    everywhere = sum(map(graph.bit, definers))
    reached = [graph.reach(user) & everywhere for user in users]
    # A user that reaches several does not show which one it means.
    seen = reduce(or_, [each for each in reached if each.bit_count() == 1] or reached)
    macros = [
        (s, len(m.parameters), _meaning(s, m)) for s in definers for m in definitions_in(s, name)
    ]
    known = {(count, meaning) for source, count, meaning in macros if graph.bit(source) & seen}
    counts = {count for count, _ in known}
    alike = {
        source
        for source, count, meaning in macros
        if (count, meaning) in known or (count in counts and _ABOUT_RUNTIME.search(meaning))
    }
    return sum(map(graph.bit, {source for source, _, _ in macros} - alike))


def _meaning(source: Source, macro: Macro) -> str:
    """The macro's body, and the parameters of the file's functions that it calls."""
    code = source.derive(code_of)
    callees = (
        at for word in re.findall(r"(\w+)\s*\(", macro.body) for at in definitions(code, word)
    )
    parts = [macro.body, *(code[at : closing(code, at)] for at in callees)]
    return " ".join(re.findall(r"\w+|\S", " ".join(parts)))
