"""A pool of forked workers. They inherit the job and all that is known, without pickling."""

import contextlib
import mmap
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from itertools import takewhile
from typing import Any

_BATCHES_PER_WORKER = 8
_job: list[Callable[[range], list[Any]]] = []


def map_in_pool[File, T](
    work: Callable[[File], T], files: Sequence[File], workers: int, keep: Callable[[T], None]
) -> None:
    """Hands `keep` each result in order, for as many of the files as the workers get through."""
    if _job or multiprocessing.current_process().daemon:  # A worker starts no workers of its own.
        return
    size = len(files) // (workers * _BATCHES_PER_WORKER) + 1
    batches = [range(len(files))[first : first + size] for first in range(0, len(files), size)]
    with (
        contextlib.suppress(BrokenExecutor, OSError, NotImplementedError),
        mmap.mmap(-1, 1) as is_cancelled,  # The workers see this byte too.
        _lifeline() as ends,
        ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, ends) as pool,
    ):
        try:
            _job.append(partial(_work_on, work, files, is_cancelled))
            with _without_interrupts():  # The workers start here, and keep Ctrl-C blocked.
                results = pool.map(_run_batch, batches)
            for batch in results:
                for result in batch:
                    keep(result)
        finally:
            is_cancelled[0] = 1
            _job.clear()


@contextlib.contextmanager
def _without_interrupts() -> Iterator[None]:
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


@contextlib.contextmanager
def _lifeline() -> Iterator[tuple[int, int]]:
    """A pipe that closes however this process ends, so that no worker is left waiting for it."""
    ends = os.pipe()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


def _start(reading_end: int, writing_end: int) -> None:
    def exit_with_parent() -> None:
        os.read(reading_end, 1)
        os._exit(1)

    os.close(writing_end)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _work_on[File, T](
    work: Callable[[File], T], files: Sequence[File], is_cancelled: mmap.mmap, batch: range
) -> list[T]:
    return [work(files[at]) for at in takewhile(lambda _: not is_cancelled[0], batch)]


def _run_batch(batch: range) -> list[Any]:
    return _job[0](batch)
