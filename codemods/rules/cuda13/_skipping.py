"""Decides which old architectures are skipped on CUDA 13, and what exactly is left out."""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.architectures import Old, build_text_of, old_architectures
from codemods.analysis.cuda13.computed import computed_in
from codemods.analysis.cuda13.search import ARCHITECTURE_NEEDLES
from codemods.analysis.cuda13.survivors import Survivors
from codemods.analysis.cuda13.table import is_dropped
from codemods.analysis.cuda13.variants import Variant
from codemods.build.flow import Flow
from codemods.model.languages import CMAKE, MAKE, MESON, PYTHON
from codemods.model.tree import Tree

_SEPARATOR = r"(?:[ \t]*\\*[;,][ \t]*|[ \t]+)"


class Skipping:
    def __init__(self, tree: Tree) -> None:
        survivors = tree.shared(Survivors)
        self.alone: list[Old] = []  # Nothing would be left without these.
        self.variants: list[Variant] = []
        skipped: list[Variant] = []
        hits = tree.find(ARCHITECTURE_NEEDLES)
        found = list(old_architectures(tree, hits))
        for old in found:
            if old.word and survivors.is_harmless(old.word):
                continue
            if partial := list(_within_flag(old)):
                self.variants += partial
            elif survivors.has_any(old) and _is_whole(old):
                skipped.append(_with_quotes(old))
            else:
                self.alone.append(old)
        self.variants += map(_with_separator, _merged(skipped))
        flow = tree.shared(Flow)
        judged = {file for old in found for file in flow.files.related(old.source)}
        self.alone += (old for hit in hits if hit not in judged for old in computed_in(flow, hit))


def _is_whole(old: Old) -> bool:
    """A value whose option stands elsewhere cannot go alone, unless it is an item of a list."""
    before = build_text_of(old.source)[max(0, old.spelling.start - 40) : old.spelling.start]
    is_in_flag = not old.spelling.is_flag and re.search(r"\b(?:arch|code)=\S*\Z", before)
    return not is_in_flag and not re.search(
        r"""(?:gencode|generate-code|-X\w+)[\s="',]*\Z""", before
    )


def _within_flag(old: Old) -> Iterator[Variant]:
    """Code for a newer GPU may come from an old virtual architecture, which is then raised."""
    source, (start, end, text, is_flag) = old.source, old.spelling
    code = build_text_of(source)
    follows = re.compile(r"""[\s"',]+--?(?:gpu-)?code\W+((?:\w+_\d+\w?,?)+)""").match(code, end)
    names = re.findall(r"_(\d+)", text + (follows[1] if follows and "gencode" not in text else ""))
    kept = [int(number) for number in names if not is_dropped(int(number))]
    if not is_flag or not kept:
        return
    virtual = re.search(r"(?:arch=|-arch\W+|architecture\W+)\w+_(\d+)", text)
    if virtual and is_dropped(int(virtual[1])):
        yield Variant(source, start + virtual.start(1), start + virtual.end(1), str(min(kept)))
    reals = list(re.compile(r"\w+_(\d+)\w?").finditer(text, virtual.end() if virtual else 0))
    old_ones = (m for m in reals if is_dropped(int(m[1])))
    pieces = [Variant(source, start + each.start(), start + each.end(), "") for each in old_ones]
    yield from map(_with_separator, _merged(pieces))


def _with_quotes(old: Old) -> Variant:
    """A quote goes too if its partner is in the span, or if the item is all that it holds."""
    source, (start, end, text, _) = old.source, old.spelling
    code = build_text_of(source)
    before, after = code[start - 1 : start], code[end : end + 1]
    inner = re.sub(r"""\\+["']""", "", text)
    is_opened = bool(re.match(r"""[\w=-]+["']""", inner)) and not re.match(
        r"""[\w-]+=["']""", inner
    )
    is_odd = (inner.count('"') + inner.count("'")) % 2
    if is_odd:
        return Variant(source, start - is_opened, end + (not is_opened), "")
    is_item = code[: start - 1][-1:] != "=" or source.language in (MESON, PYTHON)
    if before == after and before in ("'", '"') and is_item and not _is_only_value(old):
        return Variant(source, start - 1, end + 1, "")
    return Variant(source, start, end, "")


def _is_only_value(old: Old) -> bool:
    """An empty string has to take the place of a value that is no item of a list."""
    if old.source.language not in (MESON, PYTHON):
        return False
    return build_text_of(old.source)[: old.spelling.start - 1][-99:].rstrip().endswith("=")


def _merged(variants: list[Variant]) -> Iterator[Variant]:
    """Neighbours are skipped together. Where each is wrapped in place, lines stay apart."""
    last = None
    for variant in variants:
        gap = r"[\s;,]*" if variant.source.language in (CMAKE, MESON) else _SEPARATOR
        is_next = (
            last
            and last.source is variant.source
            and re.fullmatch(gap, variant.source.text[last.end : variant.start])
        )
        if last and not is_next:
            yield last
        last = last._replace(end=variant.end) if last and is_next else variant
    if last:
        yield last


def _with_separator(variant: Variant) -> Variant:
    """Spaces may pile up between flags, but an empty item would spoil a list in a string."""
    source, start, end, _ = variant
    text, is_dotted = source.text, re.match(r"\d+\.\d|[A-Z]", variant.written)
    if source.language in (MESON, PYTHON) and not _is_in_string(variant):
        return variant
    # Between the arguments of a Make function, a comma is no part of the list.
    is_argument = source.language == MAKE and "_" not in variant.written
    marks = r"\\*;" if is_argument else r"\\*[;,]"
    separator = rf"(?:{marks}|[ \t]+)" if is_dotted else marks
    if after := re.compile(rf"{separator}(?=[\w$])").match(text, end):
        return variant._replace(end=after.end())
    before = re.search(rf"(?<=\w){separator}\Z", text[max(0, start - 9) : start])
    return variant._replace(start=start - len(before[0])) if before else variant


def _is_in_string(variant: Variant) -> bool:
    line = variant.source.text[variant.source.line_start(variant.start) : variant.start]
    return bool(re.search(r"""["']""", re.sub(r"""(["']).*?\1""", "", line)))
