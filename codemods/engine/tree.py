"""The project on disk, as rules see it."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, TypeVar

from codemods.engine.parallel import File, Progress, map_files
from codemods.engine.project import Project
from codemods.engine.reading import link_target, read_source
from codemods.engine.search import Search
from codemods.model.change import Finding, Place
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, PYTHON, language_of
from codemods.model.options import Options
from codemods.model.source import Source
from codemods.model.tree import Tree, file_key, guarded

T = TypeVar("T")


def _lowered(source: Source) -> str:
    return source.text.lower()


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
        self._needles = tuple(n for n in sorted(lowered) if not any(m in n for m in lowered - {n}))
        self._start_search = cache(self._search.start)
        self._first_hits = self._start_search(self._needles, False) if needles else list
        self._sources: dict[str, Source | None] = {}
        self._shared: dict[object, Any] = {}

    @property
    def paths(self) -> Collection[str]:
        return self._search.listing.files

    @property
    def submodules(self) -> Sequence[str]:
        return self._search.listing.submodules

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def named(self, name: str) -> Sequence[str]:
        return self._by_name.get(name, ())

    def covers(self, path: str) -> bool:
        return path in self.paths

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
        found = chain.from_iterable(self.find_in_turns(needles, languages))
        return sorted(found, key=lambda source: source.path)

    def find_in_turns(
        self, needles: Collection[str], languages: Collection[str]
    ) -> Iterator[list[Source]]:
        lowered = tuple(dict.fromkeys(needle.lower() for needle in needles))
        for paths in self._candidates(lowered, languages) if lowered else ():
            sources = filter(None, (self._read_as(path, languages) for path in paths))
            yield [s for s in sources if any(needle in s.derive(_lowered) for needle in lowered)]

    def _candidates(
        self, needles: tuple[str, ...], languages: Collection[str]
    ) -> Iterator[list[str]]:
        if all(any(known in needle for known in self._needles) for needle in needles):
            needles = self._needles
        elif list(languages) == [CMAKE]:  # so few that reading them beats another search
            yield self._cmake_paths
            return
        hits = self._start_search(needles, False)
        python_hits = self._start_search(needles, True) if PYTHON in languages else list
        yield hits()
        yield python_hits()

    def _read_as(self, path: str, languages: Collection[str]) -> Source | None:
        language = language_of(path)
        if language and language not in languages and not path.endswith(".inc"):
            return None
        source = self.read(path)
        is_wanted = source and source.language in languages and not self._is_second_name(source)
        return source if is_wanted else None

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
        return self._spread(partial(guarded, work), sources)

    def scan(self, work: Callable[[Source], Iterable[T]], paths: Sequence[str]) -> Iterator[T]:
        def read_and_work(path: str) -> list[T]:
            source = self.read(path, keep=False)
            return list(work(source)) if source else []

        return self._spread(read_and_work, paths)

    def _spread(self, work: Callable[[File], Sequence[T]], files: Sequence[File]) -> Iterator[T]:
        self._first_hits()  # or each worker would search for itself
        # A worker has its own record of the files that it could not read.
        outcomes = map_files(lambda file: (work(file), self.refused), files, self._progress)
        for results, refused in outcomes:
            if refused is not self.refused:
                self.refused |= refused
            yield from results
