"""Lists a project's files, and finds those that hold a needle."""

import contextlib
import os
import re
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import NamedTuple

from codemods.engine.git import Git, GitMissing
from codemods.engine.project import Project, relative
from codemods.engine.reading import is_worth_opening
from codemods.model.errors import MigrationError

# Reading a few files here beats starting git a second time.
_FEW = 200
_PLAIN_OUTPUT = ("-l", "-z", "--text", "--no-color", "--no-full-name", "--no-recurse-submodules")


class Listing(NamedTuple):
    files: dict[str, None]  # an ordered set
    submodules: list[str]
    # Files that `git grep` does not read: untracked ones, links, and those assumed unchanged.
    unindexed: list[str]


class Search:
    """git does the work where it can, in the background. Otherwise Python reads the files."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._listers = None
        if project.repository:
            with contextlib.suppress(GitMissing):
                # The index is read at once, and parsed while the folders are still being walked.
                self._listers = (
                    Git(project.root, "ls-files", "-z", "-v", "--stage"),
                    Git(project.root, "ls-files", "-z", "--others", "--exclude-standard"),
                )

    @cached_property
    def listing(self) -> Listing:
        return _list(*self._listers) if self._listers else _walk(self._project.root)

    def start(self, needles: Collection[str], in_python: bool) -> Callable[[], list[str]]:
        """Start a search in any letter case, of the `.py` files or of all the others.

        The result waits for it and returns the paths.
        """
        pattern = "|".join(map(re.escape, needles))
        # The same in UTF-16. PCRE skips fastest in a pattern of its own, which starts with a NUL.
        wide = "|".join(r"\x00" + r"\x00".join(map(re.escape, n[1:] or n)) for n in needles)
        files = "*.py" if in_python else ":!*.py"
        query = ("-P", "-e", f"(?i){pattern}", "-e", f"(?i){wide}", "--", files)

        def grep(*flags: str) -> Git | None:
            with contextlib.suppress(GitMissing):
                return Git(self._project.root, "grep", *_PLAIN_OUTPUT, *flags, *query)
            return None

        def among(paths: Collection[str]) -> list[str]:
            return [path for path in paths if path.endswith(".py") == in_python]

        @cache
        def finish() -> list[str]:
            found, rest = [], among(self.listing.unindexed)
            try:
                if not running:
                    raise GitMissing
                if self._listers and len(rest) > _FEW and (untracked := grep("--untracked")):
                    found = untracked.paths(success=(0, 1))
                    rest = [path for path in rest if os.path.islink(self._project.absolute(path))]
                found += running.paths(success=(0, 1))
            except MigrationError:  # no git, or one that was built without PCRE
                rest = among(self.listing.files)
            found += [path for path in rest if self._holds(path, needles)]
            return sorted(self.listing.files.keys() & found)

        running = grep() if self._listers else grep("--no-index", "--no-exclude-standard")
        return finish

    def _holds(self, path: str, needles: Collection[str]) -> bool:
        try:
            status = os.stat(location := self._project.absolute(path))
            if not is_worth_opening(path, status):
                return False
            with open(location, "rb") as file:
                data = file.read().replace(b"\0", b"").lower()
        except OSError as error:
            return isinstance(error, PermissionError)  # to be reported when it is read
        return any(needle.lower().encode() in data for needle in needles)


def _list(tracked: Git, untracked: Git) -> Listing:
    listing = Listing({}, [], [])
    for row in tracked.paths():
        details, _, path = row.partition("\t")
        if details.startswith("H 100"):  # the tag and the mode of a plain file
            listing.files[path] = None
        elif details.startswith("160000", 2):
            listing.submodules.append(path)
        else:
            listing.unindexed.append(path)
    for path in untracked.paths():
        (listing.submodules if path.endswith("/") else listing.unindexed).append(path.rstrip("/"))
    listing.files.update(dict.fromkeys(listing.unindexed))
    return listing


def _walk(root: str) -> Listing:
    listing = Listing({}, [], [])
    pending = [root]
    while pending:
        folder = pending.pop()
        entries = list(os.scandir(folder))
        if folder != root and any(entry.name == ".git" for entry in entries):
            listing.submodules.append(relative(folder, root) or "")
            continue
        prefix = "" if folder == root else f"{relative(folder, root)}/"
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                # A virtual environment holds other people's packages.
                is_foreign = os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
                if entry.name not in (".git", ".hg", ".svn") and not is_foreign:
                    pending.append(entry.path)
            elif not entry.is_symlink() or os.path.isfile(entry.path):
                listing.files[prefix + entry.name] = None
                if entry.is_symlink():
                    listing.unindexed.append(prefix + entry.name)
    return listing._replace(files=dict.fromkeys(sorted(listing.files)))
