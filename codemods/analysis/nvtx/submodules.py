"""Which files of the checked-out submodules are part of the project's build."""

import re
from functools import cache

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.build.files import BuildFiles
from codemods.model.languages import is_header
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.comments import build_code_of

_SIDE_FOLDERS = regex(r"(?i)/(?:tests?|examples?|samples?|docs?|bench\w*|demos?|tutorials?)/")


class Submodules:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.is_built = cache(self._is_built)

    def is_used(self, path: str) -> bool:
        """True for the project's own files too."""
        folder = self._tree.submodule_of(path)
        if not folder:
            return True
        if is_header(path):
            users = self._tree.shared(LikelyGraph).users([path])
            return any(not self._tree.submodule_of(user) for user in users) or any(
                self.is_used(user) for user in users if not is_header(user)
            )
        return not _SIDE_FOLDERS.search(path[len(folder) :]) and self.is_built(folder)

    def _is_built(self, folder: str) -> bool:
        """Whether the project's build names the submodule, and not just its headers."""
        name = re.escape(folder.rpartition("/")[2])
        pattern = re.compile(rf"(?<![\w.-]){name}(?![\w.-]|/inc)")
        own = (s for s in self._tree.shared(BuildFiles).all if not self._tree.submodule_of(s.path))
        return any(pattern.search(s.text) and pattern.search(build_code_of(s)) for s in own)
