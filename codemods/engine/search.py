"""Finds the files of one repository or folder that hold a needle."""

import contextlib
import os
import posixpath
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import batched

from codemods.engine.git import Git, GitMissing
from codemods.engine.listing import IndexLister, Listing, walk
from codemods.engine.pcre import patterns_for
from codemods.engine.project import Project
from codemods.engine.reading import is_missing, pieces_of
from codemods.model.errors import MigrationError
from codemods.model.languages import may_be_cpp
from codemods.model.regex import regex
lazy from codemods.engine.without_git import list_work_tree

# Reading a few files here beats starting git a second time.
_FEW = 200
_PATHS_PER_COMMAND = 100
_PLAIN_OUTPUT = ("-z", "--text", "--no-color", "--no-full-name", "--no-recurse-submodules")
_NOT_FOUND_IS_FINE = (0, 1)
_ROWS_OF_FILE = regex(r"([^\0]*)\0(.*\n(?:\1\0.*\n)*)")


class Search:
    """git does the work in the background. Python reads only the files that git does not."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lister = None
        self._started: list[Git] = []
        self._hits: dict[tuple[str, ...], Callable[[], list[str]]] = {}
        self._lines: dict[str, Callable[[], dict[str, str]]] = {}
        if project.repository:
            with contextlib.suppress(GitMissing):
                self._lister = IndexLister(project.root)

    @cached_property
    def listing(self) -> Listing:
        if self._lister:
            return self._lister.listing()
        if not self._project.repository:
            return walk(self._project.root)
        return list_work_tree(self._project.root, self._project.repository)

    def ignored(self) -> list[str]:
        """What the listing leaves out. A folder has a final slash, and stands for its files."""
        if not self._lister:
            return ["./"] if self._project.repository else []
        flags = ("--others", "--ignored", "--exclude-standard", "--directory")
        return Git(self._project.root, "ls-files", "-z", *flags).paths()

    def start(self, needles: Collection[str], in_path: str = "") -> Callable[[], list[str]]:
        """Start a search in any letter case, once. The result waits for it and returns the paths.

        Files whose paths lack `in_path` may be passed over.
        """
        key, running = (in_path, *needles), None
        if key in self._hits:
            return self._hits[key]
        with contextlib.suppress(GitMissing):
            flags = () if self._lister else ("--no-index", "--no-exclude-standard")
            running = self._grep(needles, *flags, only=[f":(icase)*{in_path}*"] * bool(in_path))
        return self._hits.setdefault(key, cache(partial(self._finish, needles, in_path, running)))

    def early_hits(self) -> Iterator[str]:
        """What the first search finds, for as long as it runs."""
        return self._started[0].early_paths() if self._started else iter(())

    def wait(self) -> None:
        """Collect the results of all that was started."""
        for finish in (lambda: self.listing, *self._hits.values(), *self._lines.values()):
            finish()

    def cancel(self) -> None:
        for git in self._started:
            git.cancel()

    @cached_property
    def cpp_files(self) -> list[str]:
        """The files whose names leave room for C++."""
        return list(filter(may_be_cpp, self.listing.files))

    def start_lines(self, pattern: str) -> Callable[[], dict[str, str]]:
        """The result has the lines that match, by each of `cpp_files` that git can search."""
        if pattern not in self._lines:
            self._lines[pattern] = self._start_lines(pattern) if self._lister else dict
        return self._lines[pattern]

    def _start_lines(self, pattern: str) -> Callable[[], dict[str, str]]:
        endings = {path[path.rfind(".") :] for path in self.cpp_files}
        suffixes = tuple(each for each in endings if re.fullmatch(r"\.\w+", each))
        others = [path for path in self.cpp_files if not path.endswith(suffixes)]
        named = others[:_PATHS_PER_COMMAND]
        if not (paths := [*(f"*{suffix}" for suffix in suffixes), *_literally(named)]):
            return dict
        # A `#` beside a NUL may be in UTF-16, which git does not decode.
        query = ("--no-line-number", "--no-column", "-P", rf"-e{pattern}|#\x00", "--")
        running = self._start("grep", *_PLAIN_OUTPUT, *query, *paths)
        running.expect_long_output()
        return cache(partial(self._finish_lines, running, others[len(named) :]))

    def _finish_lines(self, running: Git, left_out: list[str]) -> dict[str, str]:
        try:
            output = running.output(success=_NOT_FOUND_IS_FINE).decode("latin-1")
        except MigrationError:
            return {}
        lines = dict.fromkeys(self.cpp_files, "")
        for name, rows in _ROWS_OF_FILE.findall(output):
            lines[os.fsdecode(name.encode("latin-1"))] = rows.replace(f"\n{name}\0", "\n")
        for path in (*self.listing.unindexed, *self.listing.sparse, *left_out):
            lines.pop(path, None)
        return {} if running.errors else {p: text for p, text in lines.items() if "\0" not in text}

    def _start(self, *arguments: str) -> Git:
        self._started.append(Git(self._project.root, *arguments))
        return self._started[-1]

    def _grep(self, needles: Collection[str], *flags: str, only: Iterable[str] = ()) -> Git:
        query = ("-P", *(f"-e(?i){pattern}" for pattern in patterns_for(needles)))
        return self._start("grep", "-l", *_PLAIN_OUTPUT, *flags, *query, "--", *only)

    def _finish(self, needles: Collection[str], in_path: str, running: Git | None) -> list[str]:
        listing = self.listing
        found, rest = [], [path for path in listing.unindexed if in_path in path.lower()]
        try:
            if not running:
                raise GitMissing
            if self._lister and len(rest) > _FEW:
                found = self._grep(needles, "--untracked").paths(_NOT_FOUND_IS_FINE)
                rest = [path for path in rest if os.path.islink(self._project.absolute(path))]
            found += self._in_sparse_files(needles)
            found += running.paths(_NOT_FOUND_IS_FINE)
            if running.errors:  # git passes over a file that it cannot read.
                rest = list(listing.files)
        except MigrationError:  # There is no git, or it was built without PCRE.
            found, rest = list(listing.sparse), list(listing.files)
        # A link to a file that git has searched holds what that file does.
        searched = listing.files.keys() - {*rest} if rest and not in_path else set()
        hits, lowered = set(found), [needle.lower().encode() for needle in needles]

        def holds(path: str) -> bool:
            target = _link_target(self._project, path) if searched else None
            if target in searched:
                return target in hits
            return in_path in path.lower() and _holds(self._project.absolute(path), lowered)

        return sorted(listing.files.keys() & [*found, *filter(holds, rest)])

    def _in_sparse_files(self, needles: Collection[str]) -> set[str]:
        sparse = list(self.listing.sparse)
        groups: Iterable[tuple[str, ...]] = [()] if sparse else []  # This is the whole index.
        if self.listing.absent:
            groups = batched(sparse, _PATHS_PER_COMMAND, strict=False)
        searches = (self._grep(needles, "--cached", only=_literally(group)) for group in groups)
        found = {path for search in searches for path in search.paths(_NOT_FOUND_IS_FINE)}
        return found.intersection(sparse)


def _literally(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _link_target(project: Project, path: str) -> str | None:
    """Where a link seems to lead. None for a plain file."""
    try:
        target = os.readlink(project.absolute(path))
    except OSError:
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def _holds(location: str, needles: list[bytes]) -> bool:
    """A file that cannot be read counts as a match, so that reading it reports the refusal."""
    try:
        pieces = pieces_of(location) if stat.S_ISREG(os.stat(location).st_mode) else ()
        # Without its NULs, a needle in UTF-16 is the same as in ASCII.
        texts = (piece.replace(b"\0", b"").lower() for piece in pieces)
        return any(needle in text for text in texts for needle in needles)
    except OSError as error:
        return not is_missing(error)
