"""Collapse each conditional that chooses between NVTX3 and v2 to its NVTX3 branch.

The conditionals around it and its other branches, such as ROCm or NVTX off, stay. A macro that does
nothing but make this choice is a selector, and every other test of it is resolved too. Where the
tests also decide something else, they stay and the legacy include becomes NVTX3's. The NVTX3
branch is trusted to build; `--verify-with` shows whether it does.

Example, with `--select nvtx3-only`:

    trace.cc:
    -#if CUDART_VERSION >= 13000 || defined(APP_USE_NVTX3)
     #include <nvtx3/nvToolsExt.h>
    -#else
    -#include <nvToolsExt.h>
    -#endif
"""

import re
from collections.abc import Iterator

from codemods.analysis.nvtx.names import group_of
from codemods.analysis.toolkit import ROCM_MACRO, tests_of, v3_twin
from codemods.model.change import Change, Edit, Finding
from codemods.model.languages import CPP
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.conditionals import ALTERNATIVES, OPENERS, Group, conditionals_of
from codemods.syntax.cpp.includes import delete_directives
from codemods.syntax.cpp.lexer import code_of, directives_of, occurrences
from codemods.syntax.cpp.unifdef import resolve
from codemods.syntax.logic import simplify

from . import FALLBACK
from ._choices import Choice, Choices, is_legacy_probe, macro_of


def check(tree: Tree) -> Iterator[Change | Finding]:
    choices = tree.shared(Choices)
    sources = dict.fromkeys([*choices.by_file, *tree.find(list(choices.selectors), [CPP])])

    def collapse(source: Source) -> Iterator[Change | Finding]:
        own = choices.by_file.get(source, [])
        keys = [FALLBACK, group_of(source.path)]
        if edits := list(_edits(source, own, choices.selectors)):
            offset = (
                own[0].include.start
                if own
                else min(map(source.text.find, [n for n in choices.selectors if n in source.text]))
            )
            yield source.change(offset, "always use NVTX3", edits, keys)
        for offset, name in _other_uses(source, choices.selectors):
            message = (
                f"{name} goes away with the fallback, but is used here; write what NVTX3 needs"
            )
            yield source.finding(offset, message, keys)

    return tree.map(guarded(collapse), list(sources))


def _edits(source: Source, choices: list[Choice], selectors: dict[str, bool]) -> Iterator[Edit]:
    def judge(test: str) -> bool | None:
        return selectors.get(macro_of(test) or "")

    collapsed: dict[Group, Choice] = {}
    for choice in choices:
        if choice.legacy and (choice.values is not None or is_legacy_probe(choice.legacy)):
            collapsed[choice.legacy.group] = choice
        else:
            yield choice.include.respell(
                source, v3_twin(choice.include.path) or choice.include.path
            )
    for group in source.derive(conditionals_of).groups:
        if group in collapsed:
            yield from _collapse(source, collapsed[group], selectors)
        elif group.endif and any(
            simplify(b.condition, judge) != b.condition for b in group.branches
        ):
            yield from resolve(source, group, judge)
    code = source.derive(code_of)
    definitions = [
        directive
        for directive in source.derive(directives_of)
        if directive.keyword in ("define", "undef", "cmakedefine", "cmakedefine01")
        and "".join(code[directive.argument : directive.end].split()[:1]) in selectors
    ]
    yield from delete_directives(source, definitions)


def _collapse(source: Source, choice: Choice, selectors: dict[str, bool]) -> Iterator[Edit]:
    legacy, v3, values = choice.legacy, choice.v3, choice.values or {}
    assert legacy and v3
    branches = legacy.group.branches
    later = branches[branches.index(v3) + 1 :]
    if values and any(b is not legacy and re.search(ROCM_MACRO, tests_of([b])) for b in later):
        # ROCm's branch must still come first, so NVTX3's lines take the legacy branch's place.
        yield from resolve(source, legacy.group, lambda t: not values[t] if t in values else None)
        body = source.text[v3.directive.end : source.line_start(v3.end)]
        yield source.edit(legacy.directive.end, source.line_start(legacy.end), body)
        return
    yield from resolve(
        source, legacy.group, lambda t: values.get(t, selectors.get(macro_of(t) or "")), [legacy]
    )


def _other_uses(source: Source, selectors: dict[str, bool]) -> Iterator[tuple[int, str]]:
    """Uses that are no plain test and no definition."""
    code = source.derive(code_of)
    for name in selectors:
        for offset in occurrences(code, name):
            line = code[source.line_start(offset) : offset]
            directive = next(
                (d for d in source.derive(directives_of) if d.start < offset < d.end), None
            )
            if re.fullmatch(
                r"\s*#\s*(?:define|undef|cmakedefine\d*|ifn?def|elifn?def|endif|else)\s+", line
            ):
                continue
            if directive and directive.keyword in (*OPENERS, *ALTERNATIVES):
                test = code[directive.argument : directive.end]
                if name not in str(simplify(test, lambda t: selectors.get(macro_of(t) or ""))):
                    continue
            yield offset, name
