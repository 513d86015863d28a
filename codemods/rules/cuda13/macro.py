"""Report a macro named `THRUST` or `CUB`, which breaks those libraries in CUDA 13.

They now paste their own name into that of an inner namespace, so a macro whose value is a number
makes each of their headers fail with `expected an identifier`. A test for such a macro counts as
well, since `-DTHRUST` gives it the value 1.

Example, with `--select cuda13`:

    main.cu:1:8: cuda13-macro: a macro named THRUST breaks that library's headers from CUDA 13
      on; rename it to USE_THRUST, in the code and in the build
      | #ifdef THRUST
"""

from collections.abc import Iterator

from codemods.analysis.cuda13.cccl import Cccl
from codemods.analysis.cuda13.search import CCCL_NEEDLES
from codemods.analysis.cuda13.uses import Uses
from codemods.model.change import Finding
from codemods.model.languages import CPP
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import code_of
from codemods.syntax.cpp.macros import definitions_in

_USE = regex(r"(?:ifn?def\s+|defined[\s(]+|#\s*(?:el)?if\s+|define\s+)(THRUST|CUB)\b")


def check(tree: Tree) -> Iterator[Finding]:
    vendored, first = tree.shared(Uses).vendored, dict[str, tuple[Source, int]]()
    empty = set()
    for source in tree.find(CCCL_NEEDLES, [CPP]):
        if _USE.search(source.text) and not vendored.holds(source.path):
            for use in _USE.finditer(source.derive(code_of)):
                if not vendored.serves(source, use[1].lower()):
                    first.setdefault(use[1], (source, use.start(1)))
                if any(not macro.body.strip() for macro in definitions_in(source, use[1])):
                    empty.add(use[1])
    for name, (source, offset) in first.items():
        if name not in empty and tree.shared(Cccl).units:
            yield source.finding(
                offset,
                f"a macro named {name} breaks that library's headers from CUDA 13 on; rename it "
                f"to USE_{name}, in the code and in the build",
            )
