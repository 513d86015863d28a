"""Spreads work on files over all cores, once it has shown itself to be long.

Forked workers inherit all that is known of the tree. A process pool would do, but importing and
starting one takes longer than most runs.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeVar

File = TypeVar("File")
T = TypeVar("T")
# Called with what is being done, how many are finished, and out of how many.
Progress = Callable[[str, int, int], None]

# Less work than this stays in this process.
WORTH_FORKING_SECONDS = 0.04
_forked = threading.Event()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_files(
    work: Callable[[File], T], files: Sequence[File], progress: Progress | None
) -> Iterator[T]:
    def report(left: int) -> None:
        if progress:
            progress("analysing", len(files) - left, len(files))

    started = 0.0
    for index, file in enumerate(files):
        left = len(files) - index
        # The first file is not counted, as it pays for imports and caches.
        spent = time.monotonic() - started if index > 1 else 0
        # A short sample says little, so at most twenty times as much work is inferred from it.
        expected = spent * min(left / max(index - 1, 1), 20)
        if expected >= WORTH_FORKING_SECONDS and left > 1 and _can_fork():
            yield from _map_forked(work, files[index:], report)
            report(0)
            return
        yield work(file)
        report(left - 1)
        started = started or time.monotonic()


def _can_fork() -> bool:
    is_alone = threading.active_count() == 1 and not _forked.is_set()
    return is_alone and sys.platform == "linux" and cores() > 1  # only Linux forks safely


def _map_forked(
    work: Callable[[File], T], files: Sequence[File], report: Callable[[int], None]
) -> list[T]:
    import mmap
    import pickle
    import signal

    # One shared flag a file. Two processes may both take one, which only wastes time.
    taken = mmap.mmap(-1, len(files))
    count = min(cores(), len(files))

    def share(worker: int) -> dict[int, T]:
        """Each starts far from the others, since neighbouring files need the same headers."""
        first, results = worker * len(files) // count, {}
        for index in (*range(first, len(files)), *reversed(range(first))):
            if not taken[index]:
                taken[index] = 1
                results[index] = work(files[index])
                if worker == 0:
                    report(taken[:].count(0))
        return results

    workers: dict[int, BinaryIO] = {}
    _forked.set()
    try:
        for worker in range(1, count):
            workers.update(_fork(lambda: pickle.dumps(share(worker))))  # noqa: B023
        results = share(0)
        for pipe in workers.values():
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(pipe)
    finally:
        _forked.clear()
        for process, pipe in workers.items():
            pipe.close()
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)
    # What a worker failed at is done again here, where its error can be raised.
    return [results[i] if i in results else work(file) for i, file in enumerate(files)]


def _fork(produce: Callable[[], bytes]) -> dict[int, BinaryIO]:
    """The new process, with the pipe that its bytes come through. Empty if none can be had."""
    reading, writing = os.pipe()
    with open(writing, "wb") as outlet:
        try:
            process = os.fork()
        except OSError:
            os.close(reading)
            return {}
        if process == 0:
            try:
                os.close(reading)
                outlet.write(produce())
                outlet.flush()
            finally:
                os._exit(0)
    return {process: open(reading, "rb")}
