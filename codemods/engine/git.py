"""Running git."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from select import select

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
        self._received = b""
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
            import fcntl

            assert self.process.stdout
            with contextlib.suppress(OSError, AttributeError):
                # Otherwise the threads of `git grep` interrupt each other, and take a third longer.
                os.sched_setscheduler(self.process.pid, os.SCHED_BATCH, os.sched_param(0))
                # With a small pipe, git would stop until its output is asked for.
                fcntl.fcntl(self.process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def output(self, given: bytes = b"", success: tuple[int, ...] = (0,)) -> bytes:
        output, self.errors = self.process.communicate(given)
        if self.process.returncode not in success:
            raise MigrationError(f"{self._name} failed: {os.fsdecode(self.errors).strip()}")
        return self._received + output

    def text(self, success: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.output(success=success))

    def paths(self, success: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.text(success).split("\0")[:-1]

    def early_paths(self) -> Iterator[str]:
        """The paths that arrive while the command is still running. `paths` has them too."""
        assert self.process.stdout and self.process.stderr
        pipe, start = self.process.stdout, 0
        # git could be stuck on its error output, so any of that ends the wait.
        while sys.platform != "win32" and self.process.poll() is None:
            if (end := self._received.find(b"\0", start)) >= 0:
                yield os.fsdecode(self._received[start:end])
                start = end + 1
            elif select([pipe, self.process.stderr], [], [])[0] == [pipe]:
                self._received += os.read(pipe.fileno(), _PIPE_BYTES)
            else:
                return

    def cancel(self) -> None:
        """Stop the command, unless its output was taken."""
        with self.process:
            self.process.kill()


class GitMissing(MigrationError):
    pass
