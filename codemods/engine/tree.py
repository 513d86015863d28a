"""The project on disk, as rules see it."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple
lazy from copy import copy

from codemods.engine.git import Git
from codemods.engine.listing import Listing
from codemods.engine.parallel import Progress, map_files
from codemods.engine.project import Project, git_folder
from codemods.engine.reading import is_missing, link_target, read_source, source_of
from codemods.engine.scope import Scope
from codemods.engine.search import Search
from codemods.model.errors import MigrationError, Unreadable
from codemods.model.languages import CMAKE, CPP, language_by_name, language_of, may_be_cpp
from codemods.model.options import Options
from codemods.model.source import Source
from codemods.model.tree import Tree

_SPARSE = "the sparse checkout leaves it out; add its folder with `git sparse-checkout add`"


class _Query(NamedTuple):
    needles: tuple[str, ...]
    in_path: str = ""  # a word that the path of each wanted file holds


class _LeftOut(NamedTuple):
    repository: str
    blob: str | None  # None if git has not fetched it


def _search_submodule(root: str) -> Search | None:
    """None if it is not checked out. One that git cannot open is read as a plain folder."""
    for repository in (root, None) if git_folder(root) else (None,):
        with contextlib.suppress(MigrationError, OSError):
            search = Search(Project(root, repository, ("",)))
            return search if search.listing.files or search.listing.submodules else None
    return None


class DiskTree:
    """Searches once, for the needles of all rules, and opens only what is asked for."""

    def __init__(
        self,
        project: Project,
        options: Options,
        needles: Collection[str],
        progress: Progress | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.project = project
        self.options = options
        self.refused: dict[str, Unreadable] = {}
        self._progress = progress
        self._scope = scope or Scope(project.named, ())
        self._own = Search(project)
        # Each repository that this view covers, by the prefix of its paths.
        self._searches = {"": self._own}
        self._sources: dict[str, Source | None] = {}
        self._shared: dict[object, Any] = {}
        self._is_link = cache(lambda path: os.path.islink(project.absolute(path)))
        lowered = {needle.lower() for needle in needles}
        self.needles = tuple(n for n in sorted(lowered) if not any(m in n for m in lowered - {n}))
        self._ahead: list[_Query] = []
        self.will_find(self.needles)

    def early_hits(self) -> Iterator[Source]:
        """Files of a known language that hold a needle, for as long as the search is running."""
        listed = self.paths  # Listing takes as long as a small search, which then has no early hit.
        paths = (p for p in self._own.early_hits() if p in listed and language_by_name(p))
        return filter(None, map(self.read, paths))

    def close(self) -> None:
        """Stop the searches whose results were never asked for."""
        for search in self._all_searches:
            search.cancel()

    @property
    def _all_searches(self) -> Iterable[Search]:
        """Those of the submodules too, if they were ever opened."""
        widest: DiskTree = vars(self).get("with_submodules", self)
        return widest._searches.values()

    @cached_property
    def paths(self) -> Collection[str]:
        if len(self._searches) == 1:
            return self._own.listing.files
        listed = self._searches.items()
        return dict.fromkeys(at + path for at, search in listed for path in search.listing.files)

    @property
    def submodules(self) -> Sequence[str]:
        return self._own.listing.submodules

    @property
    def listings(self) -> dict[str, Listing]:
        """The listing of each repository that this view covers, by the prefix of its paths."""
        return {prefix: search.listing for prefix, search in self._searches.items()}

    @cached_property
    def with_submodules(self) -> DiskTree:
        searches = dict(self._searches)
        pending = list(self.submodules)
        while pending:
            folder = pending.pop()
            root = self.project.absolute(folder)
            if f"{folder}/" not in searches and (search := _search_submodule(root)):
                searches[f"{folder}/"] = search
                pending += [f"{folder}/{inner}" for inner in search.listing.submodules]
        if len(searches) == len(self._searches):
            return self
        wider = copy(self)
        wider._searches, wider._shared = searches, {}
        for cached in ("paths", "_by_name", "may_hide_code"):
            vars(wider).pop(cached, None)
        return wider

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
        return os.path.exists(self.project.absolute(path)) or bool(self._left_out(path))

    @cached_property
    def may_hide_code(self) -> bool:
        for prefix, search in self._searches.items():
            special = (prefix + path for path in search.listing.unindexed)
            folders = (path for path in special if os.path.isdir(self.project.absolute(path)))
            if any(os.path.isabs(link_target(self.project, path) or "") for path in folders):
                return True
            if any(path.endswith("/") or may_be_cpp(path) for path in search.ignored()):
                return True
        return False

    def unlisted_in(self, folder: str) -> Sequence[str]:
        try:
            names = [] if folder.startswith("..") else os.listdir(self.project.absolute(folder))
        except OSError, ValueError:
            return []
        paths = (f"{folder}/{name}".removeprefix("./") for name in names)
        return [path for path in paths if path not in self.paths]

    def may_write(self, path: str) -> bool:
        return path in self._scope and not self.submodule_of(path)

    def submodule_of(self, path: str) -> str | None:
        if not path.startswith(self._submodule_prefixes):
            return None
        return next(folder for folder in self.submodules if path.startswith(f"{folder}/"))

    @cached_property
    def _submodule_prefixes(self) -> tuple[str, ...]:
        return tuple(f"{folder}/" for folder in self.submodules)

    @property
    def unread(self) -> Sequence[str]:
        return [*self._links_out, *self.refused, *self._own.listing.absent]

    @cached_property
    def _links_out(self) -> list[str]:
        return list(filter(self.is_unknown, filter(self._is_link, self._own.listing.unindexed)))

    def is_unknown(self, path: str) -> bool:
        location = self.project.absolute(path)
        if path in self.refused or "\0" in path:
            return True
        if left_out := self._left_out(path):
            return not left_out.blob
        try:
            os.stat(location)
        except OSError as error:  # A broken link may well work on another machine.
            is_link = os.path.islink(location)
            if is_link and self.submodule_of(link_target(self.project, path) or ""):
                return False  # Like the rest of a submodule that is not checked out, it is noted.
            return not is_missing(error) or is_link
        if not os.access(location, os.R_OK):
            return True
        is_searched = self.covers(path) and os.path.isfile(location)
        return not is_searched and os.path.isabs(link_target(self.project, path) or "")

    def _left_out(self, path: str) -> _LeftOut | None:
        """Where git keeps the file, if a sparse checkout leaves it out."""
        searches = self.with_submodules._searches if self.submodule_of(path) else {"": self._own}
        for prefix, search in searches.items():
            inner, listing = path.removeprefix(prefix), search.listing
            if path.startswith(prefix) and (inner in listing.sparse or inner in listing.absent):
                return _LeftOut(self.project.absolute(prefix), listing.sparse.get(inner))
        return None

    def read(self, path: str, keep: bool = True) -> Source | None:
        if path in self._sources:
            return self._sources[path]
        try:
            source = self._load(path)
        except Unreadable as reason:
            self.refused[path] = reason.with_traceback(None)
            source = None
        if keep:
            self._sources[path] = source
        return source

    def _load(self, path: str) -> Source | None:
        folder = self.submodule_of(path)
        remedy = f"update {folder}, or run nvtx-migrate on it"
        reason = f"it is in a submodule; {remedy}" if folder else ""
        if source := read_source(self.project, path, reason):
            return source
        left_out = self._left_out(path)
        if not left_out or not left_out.blob:
            return None
        try:
            data = Git(left_out.repository, "cat-file", "blob", left_out.blob).output()
        except MigrationError as error:
            raise Unreadable(_SPARSE) from error
        return source_of(path, data, reason or _SPARSE)

    def find(
        self, needles: Collection[str], languages: Collection[str] | None = None
    ) -> list[Source]:
        lowered, query = _lowered(needles), self._query_for(needles, languages)
        started = self._start(query) if lowered else {}
        paths = sorted(prefix + path for prefix, hits in started.items() for path in hits())
        sources = filter(None, (self._read_as(path, languages) for path in paths))
        if lowered == query.needles:
            return list(sources)
        encoded = list(map(os.fsencode, lowered))
        return [s for s in sources if any(needle in s.lowered for needle in encoded)]

    def will_find(self, needles: Collection[str], languages: Collection[str] | None = None) -> None:
        if needles:
            self._ahead.append(self._query_for(needles, languages))
            self._start(self._ahead[-1])

    def _query_for(self, needles: Collection[str], languages: Collection[str] | None) -> _Query:
        """A search that is sure to find these. One that was started ahead is preferred."""
        wanted = _Query(_lowered(needles), "cmake" if set(languages or ()) == {CMAKE} else "")
        for known in (each for each in self._ahead if each.in_path in wanted.in_path):
            if all(any(each in needle for each in known.needles) for needle in wanted.needles):
                return known
        return wanted

    def _start(self, query: _Query) -> dict[str, Callable[[], list[str]]]:
        return {prefix: search.start(*query) for prefix, search in self._searches.items()}

    def directives(self, pattern: str) -> Iterator[tuple[str, str]]:
        self.will_read_directives(pattern)
        for prefix, search in self._searches.items():
            known = search.start_lines(pattern)()
            for path in search.cpp_files:
                if path not in known and (source := self.read(prefix + path)):
                    yield source.path, source.text
                elif text := known.get(path):
                    yield prefix + path, text

    def will_read_directives(self, pattern: str) -> None:
        for search in self._searches.values():
            search.start_lines(pattern)

    def _read_as(self, path: str, languages: Collection[str] | None) -> Source | None:
        by_name = language_by_name(path)
        if by_name and languages is not None and by_name not in languages:
            return None
        if languages and set(languages) == {CPP} and not may_be_cpp(path):
            return None
        source = self.read(path)
        if not source or (languages is not None and source.language not in languages):
            return None
        return None if self._is_second_name(source) else source

    def _is_second_name(self, source: Source) -> bool:
        """Whether this is a link to a file that is migrated under its own name."""
        if not self._is_link(source.path):
            return False
        target = link_target(self.project, source.path) or ""
        return self.covers(target) and language_of(target) == language_of(source.path)

    def shared[T](self, analyse: Callable[[Tree], T]) -> T:
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        result: T = self._shared[analyse]
        return result

    def map[File, T](
        self, work: Callable[[File], Iterable[T]], files: Sequence[File]
    ) -> Iterator[T]:
        # A worker has its own record of the files that it could not read.
        outcomes = map_files(
            lambda file: (list(work(file)), self.refused), files, self._progress, self._wait_for_git
        )
        for results, refused in outcomes:
            if refused is not self.refused:
                self.refused |= refused
            yield from results

    def _wait_for_git(self) -> None:
        """A forked worker cannot collect what git is still finding for this process."""
        for search in self._all_searches:
            search.wait()


def _lowered(needles: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(needle.lower() for needle in needles))
