"""Keeps new code from using a header or a name that the same run moves away."""

import re
from collections.abc import Iterable

from codemods.model.change import Change, Edit, Finding
from codemods.model.regex import Regex
from codemods.model.source import Source, as_source_text
from codemods.model.tree import Tree
lazy from codemods.analysis.moves.follow import moves_under_way


def addition(
    tree: Tree, source: Source, offset: int, message: str, edits: Iterable[Edit]
) -> Change | Finding:
    change = source.change(offset, message, edits)
    added = " ".join(edit.text.decode("latin-1") for edit in change.edits)
    if (pattern := tree.shared(_moving)) and (found := pattern.search(added)):
        remedy = f"that needs {found[0]}, which this run moves; run again once it has moved"
        return source.finding(offset, f"cannot {message} yet: {remedy}")
    return change


def _moving(tree: Tree) -> Regex | None:
    """Matches the end of an old path or name, unless it is the end of the new one."""
    if tree.options.families.isdisjoint(("tvm", "moves")):
        return None
    ends = []
    for move in moves_under_way(tree):
        last = re.split("::|/", as_source_text(move.old))[-1]
        new = re.search(r"[^:/]*(?:::|/)[^:/]*$", as_source_text(move.new or ""))
        ends.append(rf"\b{re.escape(last)}\b" + (f"(?<!{re.escape(new[0])})" if new else ""))
    return re.compile("|".join(ends)) if ends else None
