"""The code that depends on a library: the project's own, and that of its other submodules."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

from codemods.model.moves import PATH_KINDS, Moves
from codemods.model.source import Source
from codemods.model.tree import Tree


def with_dependents(tree: Tree, moves: Moves) -> Tree:
    """The tree with its checked-out submodules, but without the library's own files in them."""
    wide = tree.with_submodules if moves.entries else tree
    if wide is tree:
        return tree
    roots = tuple(root for root in set(_roots(wide, moves)) if tree.submodule_of(root))
    if all(f"{folder}/".startswith(roots) for folder in tree.submodules):
        return tree
    return cast(Tree, _Without(wide, roots))


def _roots(tree: Tree, moves: Moves) -> Iterator[str]:
    """The folders that hold a copy of the library, old or new."""
    libraries = {move.library.lower() for move in moves.entries}
    for folder in tree.submodules:
        if folder.rpartition("/")[2].lower() in libraries:
            yield f"{folder}/"
    known = {path for m in moves.entries if m.kind in PATH_KINDS for path in (m.old, m.new) if path}
    known |= {move.header for move in moves.entries if move.header}
    known |= {path for upstream in moves.upstreams for path in upstream.paths}
    # Any project may have a `src/util.cc`, so only a path with the library's folder counts.
    for path in (each for each in known if each.count("/") > 1 and "include/" in each):
        for found in tree.named(path.rpartition("/")[2]):
            if found.endswith(f"/{path}"):
                yield found.removesuffix(path)


class _Without:
    """A tree that neither lists nor finds the files below some folders."""

    def __init__(self, tree: Tree, folders: tuple[str, ...]) -> None:
        self._tree = tree
        self._folders = folders
        self._shared: dict[object, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tree, name)

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(p for p in self._tree.paths if not p.startswith(self._folders))

    def named(self, name: str) -> Sequence[str]:
        return [path for path in self._tree.named(name) if not path.startswith(self._folders)]

    def find(
        self, needles: Collection[str], languages: Collection[str] | None = None
    ) -> list[Source]:
        found = self._tree.find(needles, languages)
        return [source for source in found if not source.path.startswith(self._folders)]

    def shared[T](self, analyse: Callable[[Tree], T]) -> T:
        if analyse not in self._shared:
            self._shared[analyse] = analyse(cast(Tree, self))
        return cast(T, self._shared[analyse])
