"""What a project takes from its upstream.

Reading an upstream's files is the cost of learning, so it is spent only where it can matter.
"""

import re
from collections import defaultdict

from codemods.engine.project import Project
from codemods.engine.tree import DiskTree
from codemods.model.languages import CPP
from codemods.model.moves import public_name
from codemods.model.options import Options

_INCLUDE = re.compile(r'#\s*i(?:nclude|mport)\s*\\?[<"][./]*([^>"\\\n]+)')


class Interest:
    """With `is_complete`, every file and name is of interest, whether or not it is taken."""

    def __init__(self, project: Project, is_complete: bool) -> None:
        self.is_complete = is_complete
        self._words: set[str] = set()
        self._spellings: dict[str, set[str]] = defaultdict(set)
        tree = DiskTree(project, Options(), ())
        for source in filter(None, (tree.read(path, keep=False) for path in tree.paths)):
            included = _INCLUDE.findall(source.text)
            for path in included:
                self._spellings[path.rpartition("/")[2]].add(f"/{path}")
            if source.language == CPP or included or "::" in source.text:
                self._words.update(re.findall(r"\w+", source.text))
            self._words.update(re.findall(r"(?<![\w+-])[\w+-]+\.(?=[chimo])", source.text))

    def includes(self, path: str) -> bool:
        spellings = self._spellings.get(path.rpartition("/")[2], ())
        return any(f"/{path}".endswith(s) or s.endswith(f"/{public_name(path)}") for s in spellings)

    def in_file(self, path: str) -> bool:
        stem = path.rpartition("/")[2].rpartition(".")[0].rpartition(".")[2]
        return self.is_complete or f"{stem}." in self._words

    def in_name(self, name: str) -> bool:
        return self.is_complete or name.rpartition("::")[2] in self._words
