"""The quick test that spares a healthy project everything else."""

import re

from codemods.model.languages import BUILD_LANGUAGES, CPP, FOREIGN, OTHER_BUILD
from codemods.model.tree import Tree

from . import LEGACY


def is_present(tree: Tree) -> bool:
    return tree.shared(_is_present)


def _is_present(tree: Tree) -> bool:
    for source in tree.find(["nvToolsExt"], [CPP, FOREIGN, OTHER_BUILD, *BUILD_LANGUAGES]):
        for mention in re.finditer(LEGACY, source.text):
            line = source.text[source.line_start(mention.start()) : source.line_end(mention.end())]
            is_remark = (
                line.lstrip().startswith(("message(", "# ", "// ")) and "include" not in line
            )
            if not is_remark and not ("NAMES" in line and "nvtx3interop" in line):  # finds either
                return True
    return False
