"""The record of a write in progress, from which a killed run is finished.

Line 1 is JSON: `{"version": 1, "token": …, "files": [[path, new path or null, SHA-256 of the old
bytes], …]}`. Line 2 is `commit`, and is there only once every file is staged.
"""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from codemods.model.errors import MigrationError

VERSION = 1


class Entry(NamedTuple):
    path: str
    new_path: str | None
    digest: str


class Record(NamedTuple):
    token: str  # in the names of this write's temporary files
    entries: list[Entry]
    is_committed: bool


class Journal:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def read(self) -> Record | None:
        self._file.seek(0)
        first, newline, rest = self._file.read().partition(b"\n")
        if not newline:  # killed before anything was staged
            return None
        try:
            content = json.loads(first)
            if content["version"] != VERSION or not content["token"].isalnum():
                raise ValueError("it is from a later version")
            entries = [Entry(*entry) for entry in content["files"]]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise MigrationError(f"{self._file.name} cannot be read: {error}") from error
        return Record(content["token"], entries, rest == b"commit\n")

    def begin(self, record: Record) -> None:
        self.clear()
        content = {"version": VERSION, "token": record.token, "files": record.entries}
        self._append(json.dumps(content).encode() + b"\n")

    def commit(self) -> None:
        self._append(b"commit\n")

    def clear(self) -> None:
        self._file.truncate(0)

    def _append(self, line: bytes) -> None:
        while line:
            line = line[self._file.write(line) :]
        os.fsync(self._file.fileno())


@contextlib.contextmanager
def locked_journal(path: str) -> Iterator[Journal]:
    """The lock keeps a second run from taking a live write for a killed one."""
    if os.path.islink(path):
        raise MigrationError(f"{path} is a link; remove it")
    is_ours = False
    try:
        with open(path, "a+b", buffering=0) as file:
            _lock(file)
            is_ours = True
            yield Journal(file)
    finally:
        with contextlib.suppress(OSError):
            if is_ours and not os.path.getsize(path):
                os.unlink(path)


def _lock(file: BinaryIO) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError) as error:
        raise MigrationError("another nvtx-migrate is writing here; wait for it") from error
