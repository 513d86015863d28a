"""Move a fork's own copy of the header, and fold its nvtx.cc into it.

Where the tree holds `include/tvm/runtime/nvtx.h`, at its root or vendored, this makes upstream's
change from the fork's text, so that the fork's additions survive. If the fold is not certain,
nothing of the move is made, and a finding says why.

Example:

    include/tvm/runtime/nvtx.h moves to include/tvm/support/cuda/nvtx.h:
    -namespace tvm::runtime {
    +namespace tvm::support {
     struct NVTXScopedRange {
    -  NVTXScopedRange(const char*);
    +  NVTXScopedRange(const char* label) { (void)label; }
     };
     }
    src/runtime/nvtx.cc is deleted
"""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from codemods.analysis.moves.declarations import retitle
from codemods.analysis.moves.table import Table, key_of
from codemods.analysis.tvm.checkout import Checkout
from codemods.analysis.tvm.move import (
    NEW_HEADER,
    NEW_NAMESPACE,
    OLD_HEADER,
    OLD_NAMESPACE,
    OLD_SOURCE,
)
from codemods.model.change import Change, Edit, Finding, Group, Place, Result, file_group
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP, language_of
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import NAMESPACE
from codemods.syntax.cpp.includes import includes_of

from ._fold import Fold, Uncertain


def check(tree: Tree) -> Iterator[Result]:
    headers = list(tree.shared(Checkout).forks.values())
    return tree.map(guarded(partial(_move, tree)), headers)


def _move(tree: Tree, header: Source) -> Iterator[Change | Finding]:
    root = header.path.removesuffix(OLD_HEADER)
    has_source = root + OLD_SOURCE in tree.shared(Checkout).copies
    source = tree.read(root + OLD_SOURCE) if has_source else None
    keys = tuple(key_of(each.path) for each in (header, source) if each)
    try:
        if tree.exists(root + NEW_HEADER):
            raise Uncertain(header, 0, f"{root}{NEW_HEADER} exists as well")
        edits = [*_rename(tree, header, root), *Fold(tree, header, source).edits()]
    except (Uncertain, Unreadable) as error:
        where = error.source if isinstance(error, Uncertain) else header
        message = f"the header was not moved, because {error}; mend that, and run again"
        yield where.finding(error.offset, message, keys)
        return
    change = header.change(
        0, f"move it to {root}{NEW_HEADER}", edits, keys, tree.shared(_possible_includers)
    )
    yield change._replace(move_to=root + NEW_HEADER)
    if source:
        yield Change(Place(source.path), "fold it into the header", ties=keys, delete=True)


def _possible_includers(tree: Tree) -> tuple[Group, ...]:
    """A file that could not be read may include the header, so the move waits for it."""
    wide = tree.shared(Table).tree
    paths = [*(each.path for each in wide.find(["nvtx"], [CPP])), *wide.unread]
    return tuple(file_group(path) for path in paths if language_of(path) == CPP)


def _rename(tree: Tree, header: Source, root: str) -> Iterator[Edit]:
    graph = tree.shared(IncludeGraph)
    outline = graph.outline(header)
    outline.require_balance()
    for scope in outline.declarative_scopes():
        is_outermost = scope.parent and len(scope.parent.path) < len(OLD_NAMESPACE)
        if scope.head.kind == NAMESPACE and scope.path[:2] == OLD_NAMESPACE and is_outermost:
            edits = retitle(header, scope, OLD_NAMESPACE, NEW_NAMESPACE)
            if not edits or scope.path != OLD_NAMESPACE:
                raise Uncertain(header, scope.start, "this namespace cannot be renamed")
            yield from edits
    for guard in re.finditer(r"RUNTIME(?=_NVTX_H)", header.text):
        yield header.edit(*guard.span(), "SUPPORT_CUDA")
    for title in re.finditer(r"[\\@]file\s+(?:\S*/)?(runtime)/nvtx\.h", header.text):
        yield header.edit(*title.span(1), "support/cuda")
    for include in includes_of(header):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(header.path), include.path))
        if include.delimiter == '"' and tree.exists(beside):
            new = posixpath.relpath(f"/{beside}", posixpath.dirname(f"/{root}{NEW_HEADER}"))
            yield include.respell(header, new)
