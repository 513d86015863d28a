"""The project on disk, as rules see it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

from codemods.engine.parallel import Progress, map_files
from codemods.engine.project import Project
from codemods.engine.reading import link_target, read_source
from codemods.engine.search import Search
from codemods.model.change import Finding, Place
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, language_of
from codemods.model.options import Options
from codemods.model.source import Source
from codemods.model.tree import Tree, file_key, guarded

T = TypeVar("T")


class DiskTree:
    """Searches once, for the needles of all rules, and opens only what is asked for."""

    def __init__(
        self,
        project: Project,
        options: Options,
        needles: Collection[str],
        progress: Progress | None = None,
    ) -> None:
        self.project = project
        self.options = options
        self.refused: dict[str, Finding] = {}
        self._progress = progress
        self._search = Search(project)
        lowered = {needle.lower() for needle in needles}
        self._needles = sorted(n for n in lowered if not any(m in n for m in lowered - {n}))
        self._pending = self._search.start(self._needles) if needles else list
        self._sources: dict[str, Source | None] = {}
        self._shared: dict[object, Any] = {}
        self._found: dict[tuple[str, ...], list[str]] = {}

    @property
    def paths(self) -> Sequence[str]:
        return self._search.listing.files

    @property
    def submodules(self) -> Sequence[str]:
        return self._search.listing.submodules

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.paths:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    @cached_property
    def _hits(self) -> list[str]:
        return self._pending()

    def named(self, name: str) -> Sequence[str]:
        return self._by_name.get(name, ())

    def covers(self, path: str) -> bool:
        return path in self.named(path.rpartition("/")[2])

    def exists(self, path: str) -> bool:
        return os.path.exists(self.project.absolute(path))

    def read(self, path: str, keep: bool = True) -> Source | None:
        if path in self._sources:
            return self._sources[path]
        try:
            source = read_source(self.project, path)
        except Unreadable as reason:
            message = f"was not examined: {reason}; migrate it by hand, or exclude it"
            self.refused[path] = Finding(Place(path), message, (file_key(path),))
            source = None
        if keep:
            self._sources[path] = source
        return source

    def find(self, needles: Collection[str], languages: Collection[str]) -> list[Source]:
        key = tuple(dict.fromkeys(needle.lower() for needle in needles))
        if not key:
            return []
        found = []
        for path in self._candidates(key, languages):
            language = language_of(path)
            if language and language not in languages and not path.endswith(".inc"):
                continue
            source = self.read(path)
            if source and source.language in languages and not self._is_second_name(source):
                lowered = source.text.lower()
                if any(needle in lowered for needle in key):
                    found.append(source)
        return found

    def _candidates(self, needles: tuple[str, ...], languages: Collection[str]) -> list[str]:
        if all(any(known in needle for known in self._needles) for needle in needles):
            return self._hits
        if list(languages) == [CMAKE]:  # so few that reading them beats another search
            return self._cmake_paths
        if needles not in self._found:
            self._found[needles] = self._search.start(needles)()
        return self._found[needles]

    @cached_property
    def _cmake_paths(self) -> list[str]:
        return sorted(p for p in self.paths if "cmake" in p.lower() and language_of(p) == CMAKE)

    def _is_second_name(self, source: Source) -> bool:
        """A link to a file that is migrated under its own name."""
        if not os.path.islink(self.project.absolute(source.path)):
            return False
        target = link_target(self.project, source.path) or ""
        return self.covers(target) and language_of(target) == source.language

    def shared(self, analyse: Callable[[Tree], T]) -> T:
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        result: T = self._shared[analyse]
        return result

    def each(
        self, work: Callable[[Source], Iterable[T]], sources: Sequence[Source]
    ) -> Iterator[T | Finding]:
        self._hits  # noqa: B018  (a worker must not take the search's output for itself)
        for results in map_files(partial(guarded, work), sources, self._progress):
            yield from results
