"""Writes a choice by the toolkit's version in Make and in the shell."""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.variants import Variant
from codemods.build.flow import Flow
from codemods.build.model import Statement, Word
from codemods.build.readers import statements_of, word_at
from codemods.model.change import Edit
from codemods.model.languages import AUTOCONF
from codemods.syntax import shell

from ._compiler import Compiler

RELEASE = "release 1[3-9]"


def reason_for(variants: list[Variant]) -> str:
    """The comment above a file's version test."""
    needs = {
        "C++17 for Thrust, CUB and libcu++" if each.on_13 == "17" else "architecture 75 or later"
        for each in variants
    }
    return f"CUDA 13 needs {', and '.join(sorted(needs, reverse=True))}."


def _with_words(variants: list[Variant]) -> dict[Variant, Word]:
    words = {each: word_at(each.source, each.start, each.end) for each in variants}
    return {variant: word for variant, word in words.items() if word}


def _define(statement: Statement, name: str, line: str) -> list[Edit] | None:
    """Above the statement, or above the nearest one before it that allows that."""
    source = statement.source
    if re.search(rf"(?m)^{name} ?=", source.text[: statement.start]):
        return []
    statements = statements_of(source)
    earlier = reversed(statements[: statements.index(statement) + 1])
    edit = next(filter(None, (each.insert_above(line) for each in earlier)), None)
    return [edit] if edit else None


def write_make(flow: Flow, variants: list[Variant]) -> Iterator[tuple[Variant, list[Edit]]]:
    """What CUDA 13 lacks goes in the last argument of `if`, where a comma needs no escape."""
    is_other_make = re.search(r"(?mi)^(?:!\s*|\.)(?:if|include)\b", variants[0].source.text)
    if is_other_make or not (words := _with_words(variants)):
        return
    name, nvcc = "CUDA_13_OR_LATER", Compiler(flow, list(words.values())).command()
    line = f"{name} = $(shell {nvcc} --version 2>/dev/null | grep '{RELEASE}')"
    line = f"# {reason_for(variants)}\n{line}"
    definition = _define(next(iter(words.values())).statement, name, line)
    for variant in words if definition is not None else ():
        source = variant.source
        opening = source.insert(variant.start, f"$(if $({name}),{variant.on_13},")
        yield variant, [*(definition or ()), opening, source.insert(variant.end, ")")]


def write_shell(flow: Flow, variants: list[Variant]) -> Iterator[tuple[Variant, list[Edit]]]:
    name, source = "BEFORE_CUDA_13", variants[0].source
    # m4 would take brackets for its quotes.
    release = (
        RELEASE.replace("[", "@<:@").replace("]", "@:>@")
        if source.language == AUTOCONF
        else RELEASE
    )
    defined: list[tuple[Statement, list[Edit]]] = []
    for variant, word in _with_words(variants).items():
        statement, quotes = word.statement, _requoting(variant, word.statement)
        if quotes is None or shell.is_in_here_document(source, variant.start):
            continue
        definition = next((e for s, e in defined if _runs_before(s, statement)), None)
        if definition is None:
            nvcc = Compiler(flow, [word]).command()
            nvcc = f'"{nvcc}"' if "/" in nvcc and "$" in nvcc else nvcc
            line = (
                f"{name}=$({nvcc} --version 2>/dev/null | grep '{release}' >/dev/null || echo yes)"
            )
            line, anchor = f"# {reason_for(variants)}\n{line}", _anchor(statement)
            if (definition := _define(anchor, name, line)) is None:
                continue
            defined.append((anchor, definition))
        if variant.on_13:
            opening, closing = f'$(test -n "${name}" && echo ', f" || echo {variant.on_13})"
        else:
            opening, closing = f"${{{name}:+", "}"
        wrapped = [source.insert(variant.start, opening), source.insert(variant.end, closing)]
        yield variant, [*definition, *quotes, *wrapped]


def _anchor(statement: Statement) -> Statement:
    """A line that starts with `then` or a pattern has nothing above it in its own branch."""
    blocks = shell.blocks_around(statement.source, statement.start)
    if statement.insert_above("") or not blocks:
        return statement
    earlier = (each for each in statements_of(statement.source) if each.start <= blocks[0].start)
    return _anchor(max(earlier, key=lambda each: each.start))


def _runs_before(earlier: Statement, statement: Statement) -> bool:
    """Indented lines may be in a function, which need not run."""
    is_at_top = not earlier.source.indent_at(earlier.start)
    return earlier is statement or (is_at_top and statement.runs_after_insertion(earlier))


def _requoting(variant: Variant, statement: Statement) -> list[Edit] | None:
    """Single quotes expand nothing, so they become double ones where that changes nothing else."""
    source = variant.source
    quoted = shell.single_quotes_around(source, (statement.start, statement.end), variant.start)
    if not quoted:
        return []
    if re.search(r"""["$`\\!]""", quoted[0]):
        return None
    return [source.edit(at, at + 1, '"') for at in (quoted.start(), quoted.end() - 1)]
