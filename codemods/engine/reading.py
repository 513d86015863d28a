"""Reads one file."""

import errno
import os
import stat

from codemods.engine.project import Project, relative
from codemods.model.errors import Unreadable
from codemods.model.languages import language_of, language_of_text, may_be_handled, may_be_linking
from codemods.model.limits import MAX_FILE_BYTES, MAX_UNNAMED_BYTES
from codemods.model.source import Source


def is_worth_opening(path: str, status: os.stat_result) -> bool:
    is_small = status.st_size <= MAX_UNNAMED_BYTES
    is_promising = may_be_handled(path) or (is_small and may_be_linking(path))
    return is_promising and stat.S_ISREG(status.st_mode)


def read_source(project: Project, path: str) -> Source | None:
    """None for what is gone, is no regular file, or is in no known language."""
    location = project.absolute(path)
    try:
        status = os.stat(location)
        if not is_worth_opening(path, status):
            return None
        with open(location, "rb", buffering=0) as file:
            if status.st_size > MAX_UNNAMED_BYTES and not language_of(path, file.read(128)):
                return None
            if status.st_size > MAX_FILE_BYTES:
                raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            file.seek(0)
            data = file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        if error.errno == errno.ELOOP or not may_be_handled(path):
            return None
        raise Unreadable(f"it cannot be read ({error.strerror})") from error
    if not (language := language_of_text(path, data)):
        return None
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or (
        data[:2].count(0) == data[2:4].count(0) == 1
    ):
        # Only to see whether it needs a change: git cannot patch UTF-16.
        order = "utf-16-be" if data[0] in (0, 0xFE) else "utf-16-le"
        data = data.decode(order, "replace").encode()
        return Source(path, data, language, "it is UTF-16; save it as UTF-8 and run again")
    return Source(path, data, language)


def link_target(project: Project, path: str) -> str | None:
    """Where a link leads: a path from the root, or an absolute one. None for a plain file."""
    location = project.absolute(path)
    real = os.path.realpath(location)
    return None if real == os.path.normpath(location) else relative(real, project.root) or real
