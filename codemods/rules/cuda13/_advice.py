"""Says whether the family has anything to do. It tries the cheapest signs first.

A project that still used the legacy NVTX was not built with CUDA 13, so only the tests right around
a use are weighed, and not a build that takes an architecture out again elsewhere.
"""

import re

from codemods.analysis.cuda13.search import LIKELY_NEEDLES, names_removal
from codemods.build.files import BuildFiles
from codemods.model.languages import CMAKE, CPP, MAKE, SHELL, is_unit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.rules import Rule
lazy from codemods.analysis.cuda13.architectures import old_beside_hits, old_in_hits
lazy from codemods.analysis.cuda13.cub_arguments import needless_in
lazy from codemods.analysis.cuda13.evidence import breaks
lazy from codemods.analysis.cuda13.uses import Uses

lazy from ._raising import Raising

_ENDS_IN_FLAG = regex(r"cub::Device[^;]*(?:true|false|debug\w*)\s*\)")
_OLD_STANDARDS = ["std=c++11", "std=c++14", "_STANDARD 11", "_STANDARD 14"]


def has_work(tree: Tree) -> bool:
    builds = tree.shared(BuildFiles).holding("sm_", "compute_", "CUDA_ARCH", "CUDAARCHS")
    if _has_old_architecture(tree, builds):
        return True
    found, code = tree.find(LIKELY_NEEDLES), tree.find(LIKELY_NEEDLES, [CPP])
    scripts = [source for source in found if "gencode" in source.text and source not in builds]
    return (
        _uses_removed_name(tree, code)
        or _has_old_architecture(tree, scripts)
        or _has_old_list(tree, builds + scripts)
        or _cccl_breaks(tree, code)
    )


def _has_old_architecture(tree: Tree, found: list[Source]) -> bool:
    if not found:
        return False
    return any(old_in_hits(tree, sorted(found, key=lambda each: len(each.text))))


def _has_old_list(tree: Tree, found: list[Source]) -> bool:
    if not found:
        return False
    return any(old_beside_hits(tree, found))


def _uses_removed_name(tree: Tree, found: list[Source]) -> bool:
    # It takes the whole build to tell whether CUB is the project's own copy, so that comes last.
    ordered = sorted(found, key=lambda each: ("cub::" in each.text, len(each.text)))
    return any(
        any(breaks(uses := tree.shared(Uses), uses.in_file(source)))
        for source in filter(names_removal, ordered)
    )


def _has_needless_argument(tree: Tree, found: list[Source]) -> bool:
    likely = [source for source in found if _ENDS_IN_FLAG.search(source.text)]
    return any(needless_in(tree.shared(Uses), source) for source in likely)


def _cccl_breaks(tree: Tree, found: list[Source]) -> bool:
    """The rules that follow the whole build run only where a result is likely."""
    include = re.compile(r"#\s*include\s*.(?:thrust/|cub/|cuda/std/|cooperative_groups)")
    users = [source.path for source in found if include.search(source.text)]
    if not users:
        return False
    if _has_needless_argument(tree, [source for source in found if "cub::" in source.text]):
        return True
    builds = (source.text for source in tree.shared(BuildFiles).of_language(CMAKE, MAKE, SHELL))
    if (
        any(each in text for text in builds for each in _OLD_STANDARDS)
        and tree.shared(Raising).units
    ):
        return True
    has_host_user = any(is_unit(path) and not path.endswith(".cu") for path in users)
    return has_host_user and any(Rule("cuda13", "include_path").load().check(tree))
