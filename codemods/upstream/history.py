"""An upstream's commits and files.

Only git's plumbing is used, with every choice spelled out, so no user setting changes a result.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

from codemods.model.errors import MigrationError
from codemods.model.languages import CPP, SUFFIXES
from codemods.model.regex import regex
from codemods.model.source import Source

MINIMUM_GIT = (2, 20)
_FEW_WORDS = 60
SUBMODULE = "160000"
_DIFF = ("diff-tree", "-r", "-M", "-l20000", "--no-ext-diff", "--ignore-submodules=none")
_PATCH = (
    "-U0",
    "--full-index",
    "--text",
    "--no-textconv",
    "--diff-algorithm=myers",
    "--no-indent-heuristic",
)
_GREP = ("-F", "-z", "--text", "--no-color", "--no-line-number", "--no-column")
# Pairing renamed files is most of git's work, and these are the commonest that cannot matter.
_NEVER_CODE = (":!*.md", ":!*.rst")
CPP_FILES = tuple(f"*.{suffix}" for suffix in SUFFIXES[CPP])
PYTHON_FILES = ("*.py", "*.pyi", "*.pyx", "*.pxi")
_NOT_THE_LIBRARY = regex(r"(?i)(?:^|/)(?:tests?|examples?|3rdparty|third[-_]?party|apps|docs?)/")


class Command(Protocol):
    """A git command that runs in the background."""

    process: subprocess.Popen[bytes]

    def output(self, given: bytes = ..., success: tuple[int, ...] = ...) -> bytes: ...

    def text(self, success: tuple[int, ...] = ...) -> str: ...

    def paths(self, success: tuple[int, ...] = ...) -> list[str]: ...


class Entry(NamedTuple):
    """What one commit did to one file."""

    status: str  # A, D, M or R
    similarity: int
    old_path: str
    new_path: str
    old_blob: str
    new_blob: str
    mode: str


class Commit(NamedTuple):
    id: str
    parent: str
    entries: list[Entry]

    @property
    def name(self) -> str:
        return self.id[:10]


def is_library_code(path: str) -> bool:
    return not _NOT_THE_LIBRARY.search(path)


class History:
    def __init__(self, path: str, follow: str, git: Callable[..., Command]) -> None:
        self.path = path
        self._git = git
        self._require_version()
        old, dots, new = follow.partition("..")
        old, new = (old, new or "HEAD") if dots else (old + "^", old)
        if not old or new.startswith("."):
            raise MigrationError(f"give --follow as OLD..NEW or as one commit, not as {follow}")
        self.new, self.old = self._commit(new), self._commit(old)
        base = git("merge-base", self.old, self.new).text(success=(0, 1)).strip()
        if base == self.new != self.old:
            raise MigrationError(f"{new} comes before {old} upstream; give --follow as OLD..NEW")
        # Where the upstream was rebased, there is no line of commits to walk.
        line = ("rev-list", "--reverse", "--first-parent", f"{self.old}..{self.new}", "--")
        steps = git(*line).text().split() if base == self.old else [self.new]
        self._parents = {commit: parent for parent, commit in pairwise([self.old, *steps])}
        self._blobs = git("cat-file", "--batch")
        self._sources: dict[str, Source] = {}
        # git works on what is always needed while Python reads the project.
        self._background = ThreadPoolExecutor(1)
        self._commits = self._background.submit(self._list_commits)
        self._patches = {
            (self.old, self.new, patterns): self._background.submit(
                self._patch, self.old, self.new, patterns
            )
            for patterns in (CPP_FILES, PYTHON_FILES)
        }

    def _require_version(self) -> None:
        version = re.search(r"(\d+)\.(\d+)", self._git("version").text())
        if version and (int(version[1]), int(version[2])) < MINIMUM_GIT:
            minimum = ".".join(map(str, MINIMUM_GIT))
            raise MigrationError(f"--upstream needs git {minimum} or later, not {version[0]}")

    def _commit(self, name: str) -> str:
        arguments = ("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        if name[0] != "-" and (commit := self._git(*arguments).text(success=(0, 1)).strip()):
            return commit
        raise MigrationError(f"the upstream has no commit {name!r}; is its clone shallow or old?")

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each path."""
        rows = (row.split("\t", 1) for row in self._git("ls-tree", "-r", "-z", commit).paths())
        return {path: details.split()[2] for details, path in rows}

    @property
    def commits(self) -> list[Commit]:
        return self._commits.result()

    def _list_commits(self) -> list[Commit]:
        pairs = "".join(f"{commit} {parent}\n" for commit, parent in self._parents.items())
        diff = self._git(*_DIFF, "--stdin", "--raw", "--no-abbrev", "-z", "--", *_NEVER_CODE)
        commits: list[Commit] = []
        fields = iter(os.fsdecode(diff.output(pairs.encode())).split("\0")[:-1])
        for field in fields:
            if not (field := field.strip()).startswith(":"):
                commits.append(Commit(field, self._parents[field], []))
                continue
            _, mode, old_blob, new_blob, status = field.split()
            old_path = next(fields)
            new_path = next(fields) if status[0] == "R" else old_path
            details = (old_path, new_path, old_blob, new_blob, mode)
            commits[-1].entries.append(Entry(status[0], int(status[1:] or 0), *details))
        return commits

    @cached_property
    def _touching(self) -> dict[str, list[tuple[int, Entry]]]:
        touching: dict[str, list[tuple[int, Entry]]] = {}
        for index, commit in enumerate(self.commits):
            for entry in commit.entries:
                touching.setdefault(entry.old_path, []).append((index, entry))
        return touching

    def next_change(self, path: str, start: int) -> tuple[int, Entry] | None:
        """The first change to a path by a commit with this index or a later one."""
        return next((each for each in self._touching.get(path, ()) if each[0] >= start), None)

    def changes_to(self, path: str) -> Iterator[tuple[Commit, Entry]]:
        """What the commits do to a file, under all the names that git says it has."""
        start = 0
        while change := self.next_change(path, start):
            index, entry = change
            yield self.commits[index], entry
            path, start = "" if entry.status == "D" else entry.new_path, index + 1

    def final_path(self, path: str) -> str:
        """Where git says that a file ends up. It is empty if the file was deleted."""
        for _, entry in self.changes_to(path):
            path = "" if entry.status == "D" else entry.new_path
        return path

    def patch(self, old: str, new: str, patterns: tuple[str, ...]) -> str:
        """The changed lines between two commits, in the files that fit one of the patterns."""
        started = self._patches.get((old, new, patterns))
        return started.result() if started else self._patch(old, new, patterns)

    def _patch(self, old: str, new: str, patterns: tuple[str, ...]) -> str:
        return self._git(*_DIFF, *_PATCH, old, new, "--", *patterns).output().decode("latin-1")

    def lines_with(self, words: set[str], patterns: tuple[str, ...]) -> Iterator[str]:
        """The lines of the library's newest code that hold one of the words, and perhaps others."""
        if not words:
            return
        # git tries each word on each line, so with many it is quicker to take all lines.
        needles = sorted(words) if len(words) <= _FEW_WORDS else [""]
        query = [part for needle in needles for part in ("-e", needle)]
        grep = self._git(
            "grep", *_GREP, "--no-recurse-submodules", *query, self.new, "--", *patterns
        )
        found = grep.output(success=(0, 1))
        for row in found.decode("latin-1").split("\n"):
            path, _, line = row.partition("\0")
            if is_library_code(path.partition(":")[2]):
                yield line

    def read(self, blob: str) -> Source:
        if not blob.strip("0"):  # This is git's name for the side on which a file does not exist.
            return Source(blob, b"", CPP)
        if blob not in self._sources:
            process = self._blobs.process
            assert process.stdin and process.stdout
            process.stdin.write(blob.encode() + b"\n")
            process.stdin.flush()
            heading = process.stdout.readline().split()
            if len(heading) != 3:
                raise MigrationError(f"the upstream lacks the file {blob}; is its clone partial?")
            self._sources[blob] = Source(blob, process.stdout.read(int(heading[2]) + 1), CPP)
        return self._sources[blob]

    def close(self) -> None:
        self._background.shutdown(cancel_futures=True)
        self._blobs.process.kill()
        self._blobs.process.communicate()
