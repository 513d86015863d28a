"""An upstream's commits and files."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from codemods.engine.git import Git
from codemods.engine.project import Project, relative
from codemods.model.errors import MigrationError
from codemods.model.languages import CPP
from codemods.model.source import Source

SUBMODULE = "160000"
_RAW = ("--raw", "--no-abbrev", "-z", "-M", "-l20000", "--no-ext-diff", "--no-relative")
# Pairing renamed files is most of git's work, and these are the commonest that cannot matter.
_NEVER_CPP = (":!*.py", ":!*.md", ":!*.rst")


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
    name: str
    entries: list[Entry]


class Upstream:
    def __init__(self, project: Project, path: str, follow: str | None) -> None:
        if not os.path.isdir(path) and os.path.isdir(project.absolute(path)):
            path = project.absolute(path)
        if not any(os.path.exists(os.path.join(path, mark)) for mark in (".git", "objects")):
            raise MigrationError(f"--upstream {path} is not the top of a git repository")
        self.path = os.path.realpath(path)
        old, dots, new = (follow or f"{self._recorded(project)}..HEAD").partition("..")
        old, new = (old, new or "HEAD") if dots else (old + "^", old)
        if not old or new.startswith("."):
            raise MigrationError(f"give --follow as OLD..NEW or as one commit, not as {follow}")
        self.new, self.old = self._commit(new), self._commit(old)
        base = Git(self.path, "merge-base", self.old, self.new).text(success=(0, 1)).strip()
        if base == self.new != self.old:
            raise MigrationError(f"{new} comes before {old} upstream; give --follow as OLD..NEW")
        if base == self.old:
            options = ("--reverse", "--first-parent", "-m", "--no-show-signature", "--format=%H")
            span = (f"{self.old}..{self.new}", "--", *_NEVER_CPP)
            self._log = Git(self.path, "log", *options, *_RAW, *span)
        else:  # the upstream was rebased, so there is no line of commits to walk
            self._log = Git(self.path, "diff-tree", "-r", *_RAW, self.old, self.new)
        self._blobs = Git(self.path, "cat-file", "--batch")
        self._sources: dict[str, Source] = {}

    def _recorded(self, project: Project) -> str:
        top = project.repository
        inside = top and relative(self.path, top)
        if top and inside:
            for arguments in (("ls-tree", "HEAD"), ("ls-files", "--stage")):
                words = Git(top, *arguments, "--", inside).text(success=(0, 128)).split()
                if words[:1] == [SUBMODULE]:
                    return words[2 if words[1] == "commit" else 1]
        raise MigrationError("--upstream needs --follow OLD..NEW, unless it names a submodule")

    def _commit(self, name: str) -> str:
        arguments = ("--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        if commit := Git(self.path, "rev-parse", *arguments).text(success=(0, 1)).strip():
            return commit
        raise MigrationError(f"the upstream has no commit {name!r}; is its clone shallow or old?")

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each path."""
        rows = (row.split("\t", 1) for row in Git(self.path, "ls-tree", "-r", "-z", commit).paths())
        return {path: details.split()[2] for details, path in rows}

    def commits(self) -> Iterator[Commit]:
        commit = Commit(self.new[:10], [])
        fields = iter(self._log.paths())
        for field in fields:
            if not (field := field.strip()).startswith(":"):
                yield commit
                commit = Commit(field[:10], [])
                continue
            _, mode, old_blob, new_blob, status = field.split()
            old_path = next(fields)
            new_path = next(fields) if status[0] in "RC" else old_path
            details = (old_path, new_path, old_blob, new_blob, mode)
            commit.entries.append(Entry(status[0], int(status[1:] or 0), *details))
        yield commit

    def read(self, blob: str) -> Source:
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
        for git in (self._blobs, self._log):
            if git.process.returncode is None:
                git.process.kill()
                git.process.communicate()
