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

from codemods.model.source import Source

T = TypeVar("T")
# Called with what is being done, how many are finished, and out of how many.
Progress = Callable[[str, int, int], None]

# Less work than this stays in this process.
WORTH_FORKING_SECONDS = 0.04
_forked = threading.Event()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_files(
    work: Callable[[Source], T], sources: Sequence[Source], progress: Progress | None
) -> Iterator[T]:
    def report(left: int) -> None:
        if progress:
            progress("analysing", len(sources) - left, len(sources))

    started = 0.0
    for index, source in enumerate(sources):
        left = len(sources) - index
        # The first file is not counted, as it pays for imports and caches.
        pace = (time.monotonic() - started) / (index - 1) if index > 1 else 0
        if pace * left >= WORTH_FORKING_SECONDS and left > 1 and _can_fork():
            yield from _map_forked(work, sources[index:], report)
            report(0)
            return
        yield work(source)
        report(left - 1)
        started = started or time.monotonic()


def _can_fork() -> bool:
    is_alone = threading.active_count() == 1 and not _forked.is_set()
    return is_alone and sys.platform == "linux" and cores() > 1  # only Linux forks safely


def _map_forked(
    work: Callable[[Source], T], sources: Sequence[Source], report: Callable[[int], None]
) -> list[T]:
    import mmap
    import pickle
    import signal

    # One shared flag a file. Two processes may both take one, which only wastes time.
    taken = mmap.mmap(-1, len(sources))
    count = min(cores(), len(sources))

    def share(worker: int) -> dict[int, T]:
        """Each starts far from the others, since neighbouring files need the same headers."""
        first, results = worker * len(sources) // count, {}
        for index in (*range(first, len(sources)), *reversed(range(first))):
            if not taken[index]:
                taken[index] = 1
                results[index] = work(sources[index])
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
    return [results[i] if i in results else work(source) for i, source in enumerate(sources)]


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
