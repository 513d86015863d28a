"""The quick test that spares a healthy project everything else."""

import re

from codemods.model.languages import BUILD_LANGUAGES, CPP, FOREIGN
from codemods.model.tree import Tree

from . import LEGACY


def is_present(tree: Tree) -> bool:
    return tree.shared(_is_present)


def _is_present(tree: Tree) -> bool:
    for source in tree.find(["nvToolsExt"], [CPP, FOREIGN, *BUILD_LANGUAGES]):
        for mention in re.finditer(LEGACY, source.text):
            line = source.text[source.line_start(mention.start()) : source.line_end(mention.end())]
            if not re.search(r"\bNAMES\b.*nvtx3interop", line):  # a search that finds either
                return True
    return False
