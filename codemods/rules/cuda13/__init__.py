"""Mends or reports the rest of what CUDA 13 removed."""

from collections.abc import Iterator

from codemods.model import languages
from codemods.model.change import Note
from codemods.model.options import Options
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
lazy from codemods.analysis.cuda13 import search
lazy from codemods.analysis.cuda13.search import (
    LIKELY_NEEDLES,
    may_hold_architecture,
    may_hold_removal,
)

lazy from ._advice import has_work

_OTHER_SIGNS = regex(
    r"<cuda/|cooperative_groups|CUFFT_ *##|\( *(?:Thread|Mem|Graph|Stream)\w+ *[,)]"
    r"|PFN_(?:cu| *#)|template\s+(?:void\s+)?__global__"
)


def needles(options: Options) -> list[str]:
    names = [*search.NEEDLES, *search.ARCHITECTURE_NEEDLES, *search.CCCL_NEEDLES]
    return [*names, "PFN_", "__global__"]


def start_advice(tree: Tree) -> None:
    tree.will_find(LIKELY_NEEDLES)


def advice(tree: Tree) -> Iterator[Note]:
    """Whoever migrates the legacy NVTX is likely to be on the way to CUDA 13."""
    if has_work(tree):
        yield Note(
            "this project also uses something else that CUDA 13 removed; to mend that too, run "
            "`nvtx-migrate --select nvtx3,cuda13`"
        )


def is_relevant(source: Source, options: Options) -> bool:
    """Any build file may hold a list, a standard or a path that another file puts to use."""
    if source.language in (languages.TEXT, languages.BINARY):
        return may_hold_architecture(source)
    if source.language == languages.CPP:
        return may_hold_removal(source) or bool(_OTHER_SIGNS.search(source.text))
    is_build = source.language not in (languages.PYTHON, languages.FOREIGN, languages.FORTRAN)
    return is_build or may_hold_architecture(source) or may_hold_removal(source)
