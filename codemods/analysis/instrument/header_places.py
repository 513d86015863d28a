"""Where a new header goes, and which files can include it without a change to the build."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import count

from codemods.model.languages import BUILD_LANGUAGES, is_header
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph

from .corpus import is_test, is_vendored

_PUBLIC_ROOT = regex(r"(?:.*/)?include/")
_INSTALLS_BY_NAME = regex(
    r"(?i:install\s*\(\s*FILES)|PUBLIC_HEADER|FILE_SET|install_headers|_HEADERS\s*\+?="
)
# These builds hide every file that a target does not declare.
_SANDBOXED = ("BUILD", "BUILD.bazel", "BUCK")


class HeaderPlaces:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)

    def choose(self, users: Sequence[Source], stem: str, for_c: bool) -> str | None:
        """A free path that the run may write, beside the headers that the users share if any."""
        users = [s for s in users if not (is_vendored(s.path) or is_test(s.path))] or users
        if not users:
            return None
        # Installed headers must find the new one among them. A lone one can do without it.
        roots = Counter(filter(None, map(_public_root, users)))
        root = next((root for root, n in roots.most_common() if n > 1 or n == len(users)), "")
        users = [source for source in users if source.path.startswith(root)]
        used = Counter(folder for source in users for folder in self._included_folders(source))
        common = posixpath.commonpath([posixpath.dirname(source.path) for source in users])
        shared = [
            folder
            for folder, n in used.most_common()
            if 2 * n > len(users)
            and _is_public(folder) == bool(root)
            and folder.startswith(root[:-1])
        ]
        for folder in (*shared, common):
            suffix = ".h" if for_c else self._usual_suffix(folder)
            names = (f"{stem}{f'_{n}' if n > 1 else ''}{suffix}" for n in count(1))
            paths = (posixpath.join(folder, name) for name in names if not self._tree.named(name))
            path = next(path for path in paths if not self._tree.exists(path))
            if self._tree.may_write(path):
                return path
        return None

    def _included_folders(self, source: Source) -> list[str]:
        headers = (node.path for _, node in self._graph.edges(source) if isinstance(node, Source))
        return sorted({posixpath.dirname(path) for path in headers if not is_vendored(path)})

    def _usual_suffix(self, folder: str) -> str:
        paths = (path for path in self._tree.paths if posixpath.dirname(path) == folder)
        suffixes = Counter(posixpath.splitext(path)[1] for path in paths)
        return max((".h", ".hpp", ".cuh"), key=suffixes.__getitem__)

    def is_within_reach(self, source: Source, path: str) -> bool:
        """Whether the header at `path` is there wherever the file is compiled."""
        if not self._sandboxed_folders.isdisjoint(folders_of(source.path)):
            return False
        if is_vendored(source.path) and not is_vendored(path):
            return False
        if not is_header(source.path):
            return True
        name = posixpath.basename(source.path)
        is_listed = any(
            name in s.text and posixpath.basename(path) not in s.text for s in self._installers
        )
        return not is_listed and (
            path.startswith(_public_root(source)) or self._is_internal(source)
        )

    def _is_internal(self, header: Source) -> bool:
        """Whether a header under `include` is of no use once installed, as it needs others."""
        own = (node.path for _, node in self._graph.edges(header) if isinstance(node, Source))
        return is_test(header.path) or not all(_is_public(posixpath.dirname(each)) for each in own)

    @cached_property
    def _sandboxed_folders(self) -> set[str]:
        return {p.removesuffix(name) for name in _SANDBOXED for p in self._tree.named(name)}

    @cached_property
    def _installers(self) -> list[Source]:
        """The build files that install headers one by one, and so would leave out a new one."""
        found = self._tree.find(["install", "header", "file_set"], BUILD_LANGUAGES)
        return [source for source in found if _INSTALLS_BY_NAME.search(source.text)]


def _is_public(folder: str) -> bool:
    return bool(_PUBLIC_ROOT.match(f"{folder}/"))


def _public_root(source: Source) -> str:
    """The `include` folder that holds a header, or nothing."""
    match = is_header(source.path) and _PUBLIC_ROOT.match(source.path)
    return match[0] if match else ""
