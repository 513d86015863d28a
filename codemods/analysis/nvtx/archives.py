"""Finds prebuilt static libraries that call NVTX, and that git ignores or a link leads to."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from codemods.analysis.nvtx.names import API_FUNCTION
from codemods.build.files import Build, folder_of
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Item, Word
from codemods.model.regex import regex
from codemods.model.tree import Tree

_MAX_ARCHIVES = 200
_VARIABLE = regex(r"\$(?:\(\w+\)|\{\w+\}|\w+)")
_LIBRARY_PATH = regex(r"-L *([\w.][\w./-]*)")
_FOLDER_OF_ARCHIVE = regex(r"(?<![\w./-])([\w./-]*)/[\w.+-]+\.a\b")


class UnlistedArchives:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._is_near = cache(self._names_folder_with_one)
        self._is_in = cache(lambda folder: any(p.endswith(".a") for p in tree.unlisted_in(folder)))

    def beside(self, word: Word, links: Iterable[Item]) -> str | None:
        """One that is on the same link line as the word."""
        if not self._is_near(self._flow.files.related(word.source)):
            return None
        lines = {item.word.statement for item in links}
        values = [v for line in lines for each in line.words for v in self._flow.values(each)]
        folders = ["", *(REFERENCE.sub(".", v[2:]) + "/" for v in values if v.startswith("-L"))]
        files = [REFERENCE.sub(".", v) for v in values if v.endswith(".a")]
        files += [f"{folder}lib{v[2:]}.a" for v in values if v[:2] == "-l" for folder in folders]
        for file in files[:_MAX_ARCHIVES]:
            path = posixpath.normpath(folder_of(word.source.path) + file)
            is_inside = not file.startswith("/") and not path.startswith("..")
            is_unlisted = is_inside and path not in self._tree.paths
            archive = self._tree.read(path, keep=False) if is_unlisted else None
            if archive and re.search(API_FUNCTION, archive.text):
                return path
        return None

    def _names_folder_with_one(self, build: Build) -> bool:
        """A look at the build's text, which spares nearly all projects the tracing of each link."""
        for source in build:
            folders = {"."}
            for line in _lines_with_libraries(source.text):
                text = _VARIABLE.sub(".", line)
                folders.update(_LIBRARY_PATH.findall(text), _FOLDER_OF_ARCHIVE.findall(text))
            if any(
                self._is_in(posixpath.normpath(folder_of(source.path) + f))
                for f in folders
                if f[:1] != "/"
            ):
                return True
        return False


def _lines_with_libraries(text: str) -> list[str]:
    lines = text.split("\n") if "-L" in text or ".a" in text else []
    return [line for line in lines if "-L" in line or ".a" in line]
