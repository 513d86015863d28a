"""What a project takes from its upstream.

Reading an upstream's files is the cost of learning, so it is spent only where it can matter.
"""

import posixpath
import re
from collections import defaultdict

from codemods.engine.project import Project
from codemods.engine.tree import DiskTree
from codemods.model.languages import CPP, SUFFIXES
from codemods.model.moves import public_name, words_in
from codemods.model.options import Options

_INCLUDE = re.compile(r'#\s*i(?:nclude|mport)\s*\\?([<"])([^>"\\\n]+)')
_SUFFIX = re.compile(rf"\.(?i:{'|'.join(map(re.escape, (*SUFFIXES[CPP], 'o')))})\b")
_STEM = re.compile(r"[\w+-]*")


def _stem_before(text: str, dot: int) -> str:
    backwards = _STEM.match(text[max(0, dot - 255) : dot][::-1])
    return backwards[0][::-1] if backwards else ""


class Interest:
    """With `is_complete`, every file and name is of interest, whether or not it is taken."""

    def __init__(self, project: Project, is_complete: bool) -> None:
        self.is_complete = is_complete
        self._words: set[str] = set()
        self._spellings: dict[str, set[str]] = defaultdict(set)
        tree = DiskTree(project, Options(), ())
        self._stems: set[str] = set()
        for source in filter(None, (tree.read(path, keep=False) for path in tree.paths)):
            text, folder = source.text, posixpath.dirname(source.path)
            included = _INCLUDE.findall(text)
            for delimiter, path in included:
                beside = posixpath.normpath(posixpath.join(folder, path))
                if delimiter == "<" or not tree.covers(beside):
                    self._spellings[path.rpartition("/")[2]].add("/" + path.lstrip("./"))
            if source.language == CPP or included or "::" in text:
                self._words |= words_in(text)
            self._stems.update(_stem_before(text, dot.start()) for dot in _SUFFIX.finditer(text))

    def includes(self, path: str) -> bool:
        spellings = self._spellings.get(path.rpartition("/")[2], ())
        return any(f"/{path}".endswith(s) or s.endswith(f"/{public_name(path)}") for s in spellings)

    def in_file(self, path: str) -> bool:
        stem = path.rpartition("/")[2].rpartition(".")[0].rpartition(".")[2]
        return self.is_complete or stem in self._stems

    def in_name(self, name: str) -> bool:
        return self.is_complete or name.rpartition("::")[2] in self._words
