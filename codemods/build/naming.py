"""Which of the project's files a word of a build names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import translate
from functools import cache, cached_property

from codemods.build.flags import role_of_flag
from codemods.build.model import OPEN, REFERENCE, Role
from codemods.model.languages import is_compiled
from codemods.model.prefixes import nearest
from codemods.model.tree import Tree

LINKED_SUFFIXES = (".a", ".so", ".o", ".lib")


def library_files(value: str) -> list[str]:
    """The names that the file of a library may have."""
    name = value.rpartition("/")[2]
    if name.endswith(LINKED_SUFFIXES):
        return [name]
    return [f"lib{name.removeprefix('-l')}{suffix}" for suffix in (".a", ".so")]


class NamedFiles:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.of = cache(self._files_named_by)
        self._matching = cache(self._files_matching)

    def _files_named_by(self, here: str, value: str, is_library: bool) -> Sequence[str]:
        return (() if is_library else self._paths(here, value)) or self._archives(here, value)

    def _archives(self, here: str, value: str) -> Sequence[str]:
        named = [path for name in library_files(value) for path in self._tree.named(name)]
        if named or not value.endswith(".a"):
            return named
        beside = posixpath.normpath(here + value)
        return [beside] if not beside.startswith(("/", "..")) and self._tree.exists(beside) else []

    def _paths(self, here: str, value: str) -> Sequence[str]:
        """The project's files that a word names, as a source or as its object file."""
        folder, _, name = value.rpartition("/")
        if role_of_flag(value) is not Role.SOURCE or OPEN in name:
            return ()
        beside = posixpath.normpath(here + REFERENCE.sub(".", value))
        is_inside = is_compiled(beside) and not beside.startswith(("/", ".."))
        if (
            is_inside
            and OPEN not in value
            and (beside in self._tree.paths or self._tree.exists(beside))
        ):
            return [beside]
        stem, _, suffix = name.rpartition(".")
        tail = re.split(r"\x02|\.\./", folder)[-1].strip("./")
        if re.search(r"[*%?]", stem):
            return self._matching(f"*/{tail}/{name}" if tail else f"/{here}{name}")
        named = self._by_stem.get(stem.partition(".")[0], [])
        is_object = suffix in ("o", "obj", "lo")
        fitting = [
            p for p in named if is_object or f"/{p}".removesuffix(".in").endswith(f"{tail}/{name}")
        ]
        return (
            nearest(fitting, beside) if folder or not is_object else nearest(fitting, here + name)
        )

    def _files_matching(self, pattern: str) -> list[str]:
        """A pattern for objects stands for sources of any language."""
        pattern = re.sub(r"\.(?:o|obj|lo)$", ".*", pattern.replace("%", "*"))
        matches = re.compile(translate(pattern)).match
        literal = max(re.split(r"[*?]|\[.*\]", pattern), key=len).lstrip("/")
        return [path for path in self._compiled if literal in path and matches(f"/{path}")]

    @cached_property
    def _compiled(self) -> list[str]:
        return list(filter(is_compiled, self._tree.paths))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._compiled:
            paths[path.rpartition("/")[2].partition(".")[0]].append(path)
        return paths
