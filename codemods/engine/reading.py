"""Reads one file."""

import errno
import os
import stat
from collections.abc import Iterator

from codemods.engine.project import Project, relative
from codemods.model.errors import Unreadable
from codemods.model.languages import language_by_name
from codemods.model.limits import MAX_FILE_BYTES
from codemods.model.source import Source

_PIECE_BYTES = 4 * 2**20
_OVERLAP_BYTES = 512  # more than any needle takes, even in UTF-16


class TooLarge(Unreadable):
    pass


def read_source(project: Project, path: str, read_only: str = "") -> Source | None:
    """None for what is gone or is no regular file."""
    if "\0" in path:  # A damaged file may name such a path, which no system has.
        return None
    location = project.absolute(path)
    try:
        status = os.stat(location)
        if not stat.S_ISREG(status.st_mode):
            return None
        with open(location, "rb", buffering=0) as file:
            if status.st_size > MAX_FILE_BYTES:
                raise TooLarge(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            return source_of(path, file.readall(), read_only)
    except OSError as error:
        if is_missing(error):
            return None
        raise Unreadable(f"it cannot be read ({error.strerror})") from error


def is_missing(error: OSError) -> bool:
    return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


def pieces_of(location: str) -> Iterator[bytes]:
    """A file of any size, in pieces that overlap, so that no name is cut in two."""
    with open(location, "rb") as file:
        piece = b""
        while chunk := file.read(_PIECE_BYTES):
            piece = piece[-_OVERLAP_BYTES:] + chunk
            yield piece


def source_of(path: str, data: bytes, read_only: str = "") -> Source:
    has_mark = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if has_mark or data[:2].count(0) == data[2:4].count(0) == 1:
        # git cannot patch UTF-16, so it is decoded only to see whether it needs a change.
        order = "utf-16-be" if data[0] in (0, 0xFE) else "utf-16-le"
        data = data.decode(order, "replace").encode()
        read_only = "it is UTF-16; save it as UTF-8 and run again"
    return Source(path, data, language_by_name(path) or "", read_only)


def link_target(project: Project, path: str) -> str | None:
    """Where a link leads: a path from the root, or an absolute one. None for a plain file."""
    location = project.absolute(path)
    real = os.path.realpath(location)
    return None if real == os.path.normpath(location) else relative(real, project.root) or real
