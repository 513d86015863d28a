"""Report what CUDA 13 removed without a successor, and the uses that cannot be edited here.

Those are the uses in a submodule, in another language's bindings, and in a name that a macro
pastes together.

Example, with `--select cuda13`:

    main.cc:3:27: cuda13-removed: CUDA 13 removed or changed cudaSetDoubleForDevice; delete the
      call, which does nothing
      | void convert(double* x) { cudaSetDoubleForDevice(x); }
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.calls import is_old_form
from codemods.analysis.cuda13.evidence import breaks
from codemods.analysis.cuda13.search import NEEDLES
from codemods.analysis.cuda13.table import REMOVALS, RUNTIME, Kind
from codemods.analysis.cuda13.uses import Uses
from codemods.analysis.instrument.corpus import is_test
from codemods.model.change import Finding, Place
from codemods.model.languages import CPP, FOREIGN, FORTRAN
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.comments import text_code_of
from codemods.syntax.cpp.lexer import code_of

# The driver keeps its old symbols, so only the runtime's matter to a binding.
_SYMBOLS = [
    each.name
    for each in REMOVALS
    if each.library is RUNTIME
    and each.name.startswith("cuda")
    and each.kind in (Kind.RENAMED, Kind.CALL, Kind.STAND_IN)
]
_ANY = "|".join(_SYMBOLS)
_BINDINGS = {FOREIGN: rf"\b({_ANY})\s*\(", FORTRAN: rf"""(?i:name)\s*=\s*["']({_ANY})["']"""}
_TRAIT = regex(r"\bcub::(?:Numeric)?Traits<[^;]*?>::(CATEGORY|PRIMITIVE|NULL_TYPE)\b")
_ENDS = {
    "cuda": [name.removeprefix("cuda") for name in _SYMBOLS],
    "CUFFT_": [each.name.removeprefix("CUFFT_") for each in REMOVALS if each.kind is Kind.STATUS],
}


def check(tree: Tree) -> Iterator[Finding]:
    uses = tree.shared(Uses)
    seen = set()
    for use in uses.of_kind(Kind.GONE):
        if is_old_form(uses, use) and (use.source.path, use.removal) not in seen:
            seen.add((use.source.path, use.removal))
            message = f"CUDA 13 removed or changed {use.removal.name}; {use.removal.new}"
            yield use.source.finding(use.start, message)
    yield from uses.unreadable
    yield from _in_submodules(tree, uses)
    yield from _in_bindings(tree)
    yield from _pasted(tree, uses)
    yield from _traits(tree, uses)


def _in_submodules(tree: Tree, uses: Uses) -> Iterator[Finding]:
    inside = [
        u for u in uses.all if tree.submodule_of(u.source.path) and not is_test(u.source.path)
    ]
    first = {
        tree.submodule_of(use.source.path): use for use in reversed(list(breaks(uses, inside)))
    }
    for folder, use in first.items():
        place = use.source.place(use.start)
        yield Finding(
            Place(folder or ""),
            f"{place.path}:{place.line} uses {use.removal.name}, which CUDA 13 removed or changed; "
            "update this submodule, or run nvtx-migrate on it",
        )


def _in_bindings(tree: Tree) -> Iterator[Finding]:
    for source in tree.find(_SYMBOLS, list(_BINDINGS)):
        if match := re.search(_BINDINGS[source.language], source.derive(text_code_of)):
            yield source.finding(
                match.start(1),
                f"CUDA 13 removed or changed {match[1]}; bind to a C function of your own that "
                "tests CUDART_VERSION",
            )


def _traits(tree: Tree, uses: Uses) -> Iterator[Finding]:
    for source in tree.find(NEEDLES, [CPP]):
        found = _TRAIT.finditer(source.derive(code_of)) if "Traits" in source.text else ()
        match = next((each for each in found if uses.guards.is_exposed(source, each.start())), None)
        if match and not (uses.vendored.holds(source.path) or uses.vendored.serves(source, "cub")):
            message = f"CUDA 13 removed {match[1]} from cub::Traits; use cuda::std's type traits"
            yield source.finding(match.start(1), message)


def _pasted(tree: Tree, uses: Uses) -> Iterator[Finding]:
    """As in `GPU(ThreadSynchronize)()`."""
    for prefix, ends in _ENDS.items():
        pasting, argument = re.compile(rf"\b{prefix}\s*##"), rf"\(\s*({'|'.join(ends)})\s*[,)]"
        for source in tree.find(ends, [CPP]):
            for match in re.finditer(argument, source.derive(code_of)):
                is_pasted = uses.graph.reaches_text(source, pasting)
                if is_pasted and uses.guards.is_exposed(source, match.end()):
                    yield source.finding(
                        match.start(1),
                        f"CUDA 13 removed or changed {prefix}{match[1]}, which a macro pastes "
                        "together here; write the name out, and run again",
                    )
