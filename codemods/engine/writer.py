"""Writes a plan, all or nothing: stage every file, then rename."""

import contextlib
import hashlib
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from pathlib import Path

from codemods.engine.journal import Entry, Record, locked_journal
from codemods.engine.project import journal_path, relative, shown
from codemods.model.errors import MigrationError
from codemods.model.plan import Plan


class _Step:
    """One file's part in a write."""

    def __init__(self, root: str, token: str, number: int, entry: Entry) -> None:
        self.digest = entry.digest
        self.old = Path(root, entry.path)
        self.new = Path(root, entry.new_path) if entry.new_path else None
        # Both lie beside the old file, since a new folder is made only once all is staged.
        self.staged = self.old.with_name(f".nvtx-migrate-{token}-{number}.new")
        self.backup = self.staged.with_suffix(".old")
        for path in filter(None, (self.old, self.new)):
            if relative(os.path.realpath(path), root) is None:
                raise MigrationError(f"{shown(str(path))} leads outside the project")

    @property
    def is_untouched(self) -> bool:
        return self.old.is_file() and _digest(self.old.read_bytes()) == self.digest

    def stage(self, data: bytes) -> None:
        shutil.copy2(self.old, self.backup)
        if not self.new:
            return
        with open(self.staged, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                status = self.old.stat()
                os.chown(self.staged, status.st_uid, status.st_gid)
        shutil.copymode(self.old, self.staged)

    def commit(self) -> None:
        if self.new and self.staged.exists():
            self.new.parent.mkdir(parents=True, exist_ok=True)
            os.replace(self.staged, self.new)
        if self.new != self.old:
            self.old.unlink()

    def undo(self) -> None:
        if not self.is_untouched:
            os.replace(self.backup, self.old)
        if self.new and self.new != self.old and not self.staged.exists():
            self.new.unlink(missing_ok=True)

    def clean(self) -> None:
        for path in (self.staged, self.backup):
            if path.exists():
                path.chmod(0o600)  # Windows does not delete a read-only file
                path.unlink()
        for path in filter(None, (self.old, self.new)):
            with contextlib.suppress(OSError):
                if not path.exists():
                    os.removedirs(path.parent)  # stops at the first folder that is not empty


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _steps(root: str, record: Record) -> list[_Step]:
    return [_Step(root, record.token, n, entry) for n, entry in enumerate(record.entries)]


@contextlib.contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ctrl-C and `kill` take effect only after the block."""
    is_main = threading.current_thread() is threading.main_thread()
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for each in received[:1]:
            signal.raise_signal(each)


def write(plan: Plan) -> None:
    if not plan.files:
        return
    entries = [Entry(file.path, file.new_path, _digest(file.old)) for file in plan.files]
    record = Record(os.urandom(4).hex(), entries, False)
    steps = _steps(plan.root, record)
    try:
        with locked_journal(journal_path(plan.root)) as journal:
            if journal.read():
                raise MigrationError("an earlier write was interrupted; run nvtx-migrate again")
            is_consistent = True
            try:
                journal.begin(record)
                for step, file in zip(steps, plan.files, strict=True):
                    step.stage(file.new)
                _require_untouched(steps)
                with _signals_deferred():
                    journal.commit()
                    is_consistent = False
                    failure = _commit(steps)
                    is_consistent = True
                if failure:
                    raise failure
            finally:
                with _signals_deferred():
                    if is_consistent:
                        for step in steps:
                            step.clean()
                        journal.clear()
    except OSError as error:
        is_pending = os.path.exists(journal_path(plan.root))
        state = "run again to finish" if is_pending else "no file is half migrated"
        folder = shown(os.path.dirname(error.filename or "") or plan.root)
        raise MigrationError(f"cannot write in {folder}: {error.strerror}; {state}") from error


def _require_untouched(steps: list[_Step]) -> None:
    for step in steps:
        is_taken = step.new and step.new != step.old and os.path.lexists(step.new)
        if is_taken or not step.is_untouched:
            name = shown(str(step.new if is_taken else step.old))
            raise MigrationError(f"{name} changed since it was read; nothing was written")


def _commit(steps: list[_Step]) -> OSError | None:
    """Rename everything. If that fails, put everything back and return the error."""
    for count, step in enumerate(steps, 1):
        try:
            step.commit()
        except OSError as error:
            for done in reversed(steps[:count]):
                done.undo()
            return error
    return None


def recover(root: str) -> int:
    """Finish a write that was killed after its commit, or clear away one that was killed before.

    A file that someone has edited since is left to the next plan. Returns how many were written.
    """
    with locked_journal(journal_path(root)) as journal, _signals_deferred():
        record = journal.read()
        steps = _steps(root, record) if record else []
        pending = [
            step
            for step in (steps if record and record.is_committed else ())
            if step.is_untouched and (not step.new or step.staged.exists() or step.new.exists())
        ]
        for step in pending:
            step.commit()
        for step in steps:
            step.clean()
        journal.clear()
    return len(pending)
