"""Running git."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from selectors import EVENT_READ, DefaultSelector
lazy import fcntl

from codemods.model.errors import MigrationError

# A hook inherits these from `git commit`. They would point every command at that one repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# Editors set these for their hooks. They would change which files a pattern stands for.
_PATTERN_VARIABLES = [f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")]
_PIPE_BYTES = 2**20


def environment_for_git() -> dict[str, str]:
    """This process's environment, without the variables that would lead git astray."""
    unset = (*_REPOSITORY_VARIABLES, *_PATTERN_VARIABLES)
    return {name: value for name, value in os.environ.items() if name not in unset}


class Git:
    """One git command, which runs in the background from the moment it is made."""

    def __init__(self, folder: str, *arguments: str) -> None:
        self._name = f"git {arguments[0]} in {folder}"
        self.errors = b""
        self._received = bytearray()
        environment = environment_for_git()
        environment["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone must not reach for the network.
        try:
            self.process = subprocess.Popen(
                ["git", "-C", folder, "--no-optional-locks", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
            )
        except FileNotFoundError as error:
            raise GitMissing("git is not installed") from error
        if sys.platform == "linux":
            # Otherwise the threads of `git grep` interrupt one another, and take a third longer.
            with contextlib.suppress(OSError, AttributeError):
                os.sched_setscheduler(self.process.pid, os.SCHED_BATCH, os.sched_param(0))

    def expect_long_output(self) -> None:
        """With a pipe of the usual size, git would stop until its output is asked for."""
        if sys.platform == "linux" and self.process.stdout:
            with contextlib.suppress(OSError):
                fcntl.fcntl(self.process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def output(self, given: bytes = b"", success: tuple[int, ...] = (0,)) -> bytes:
        output, self.errors = self.process.communicate(given)
        if self.process.returncode not in success:
            raise MigrationError(f"{self._name} failed: {os.fsdecode(self.errors).strip()}")
        return bytes(self._received) + output

    def text(self, success: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.output(success=success))

    def paths(self, success: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.text(success).split("\0")[:-1]

    def early_paths(self) -> Iterator[str]:
        """The paths that arrive while the command is still running. `paths` has them too."""
        start = 0
        while self.process.poll() is None:
            if (end := self._received.find(b"\0", start)) >= 0:
                yield os.fsdecode(bytes(self._received[start:end]))
                start = end + 1
            elif not self._receive():
                return

    def _receive(self) -> bool:
        """Wait for more output. False if git has ended or complains. Windows cannot poll a pipe."""
        if sys.platform == "win32" or not (self.process.stdout and self.process.stderr):
            return False
        with DefaultSelector() as selector:
            output = selector.register(self.process.stdout, EVENT_READ)
            selector.register(self.process.stderr, EVENT_READ)
            is_ready = [key for key, _ in selector.select()] == [output]
        piece = os.read(output.fd, _PIPE_BYTES) if is_ready else b""
        self._received += piece
        return bool(piece)

    def cancel(self) -> None:
        """Stop the command, unless its output was taken."""
        with self.process:
            self.process.terminate()


class GitMissing(MigrationError):
    pass
