"""Lists a project's files."""

import os
from collections.abc import Callable

from codemods.engine.git import Git

_VERSION_CONTROL = (".git", ".hg", ".svn")
# How the rows of `git ls-files` start: with a tag, and for a file in the index with its mode.
_PLAIN, _UNTRACKED = "H 100", "? "


class Listing:
    def __init__(self) -> None:
        self.files: dict[str, None] = {}  # an ordered set
        self.submodules: list[str] = []
        # `git grep` does not read untracked files, links, or files that are assumed unchanged.
        self.unindexed: list[str] = []
        # The files that a sparse checkout leaves out, each with its object name in the index.
        self.sparse: dict[str, str] = {}
        # The files that a sparse checkout leaves out, and whose text cannot be had from git.
        self.absent: set[str] = set()
        # The folders that could not be listed, each with the reason.
        self.closed: dict[str, str] = {}


class IndexLister:
    """Asks git in the background, so that the search can run meanwhile."""

    def __init__(self, root: str) -> None:
        self._root = root
        flags = ("-z", "-v", "--stage", "--others", "--exclude-standard")
        self._running = Git(root, "ls-files", *flags)
        self._running.expect_long_output()

    def listing(self) -> Listing:
        listing, rows = Listing(), self._running.paths()
        plain = [row for row in rows if row.startswith(_PLAIN)]
        start = plain[0].index("\t") + 1 if plain else 0  # The details are all of one length.
        listing.files = dict.fromkeys([row[start:] for row in plain])
        for row in [row for row in rows if not row.startswith(_PLAIN)]:
            details, _, path = row.partition("\t")
            if row.startswith(_UNTRACKED):
                kind = listing.submodules if row.endswith("/") else listing.unindexed
                kind.append(row.removeprefix(_UNTRACKED).rstrip("/"))
            elif details.startswith("160000", 2):
                listing.submodules.append(path)
            elif details.startswith("S 100") and not os.path.lexists(f"{self._root}/{path}"):
                listing.sparse[path] = details.split()[2]
            else:
                listing.unindexed.append(path)
        listing.files.update(dict.fromkeys([*listing.unindexed, *listing.sparse]))
        if listing.sparse:
            self._set_aside_unfetched(listing)
        return listing

    def _set_aside_unfetched(self, listing: Listing) -> None:
        """A partial clone lacks some objects, and git gives up a search at the first of them."""
        objects = Git(self._root, "rev-list", "--objects", "--missing=print", "--no-walk", "HEAD")
        rows = objects.text(success=(0, 128)).split("\n")  # There may be no commit yet.
        missing = {row[1:] for row in rows if row.startswith("?")}
        listing.absent = {path for path, name in listing.sparse.items() if name in missing}
        listing.sparse = {p: name for p, name in listing.sparse.items() if name not in missing}


def walk(root: str, is_left_out: Callable[[str], bool] = lambda _: False) -> Listing:
    """Lists a folder without git. `is_left_out` gets a folder's path with a final slash."""
    listing, pending = Listing(), [""]
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(os.path.join(root, folder)))
        except PermissionError as error:
            listing.closed[folder.rstrip("/")] = error.strerror or ""
            continue
        names = {entry.name for entry in entries} if folder else ()
        if ".git" in names:
            listing.submodules.append(folder.rstrip("/"))
        elif "pyvenv.cfg" not in names:  # A virtual environment holds other people's packages.
            for entry in (entry for entry in entries if entry.name not in _VERSION_CONTROL):
                is_folder = entry.is_dir(follow_symlinks=False)
                path = folder + entry.name + "/" * is_folder
                if is_left_out(path):
                    continue
                if is_folder:
                    pending.append(path)
                    continue
                listing.files[path] = None
                if entry.is_symlink():
                    listing.unindexed.append(path)
    listing.files = dict.fromkeys(sorted(listing.files))
    return listing
