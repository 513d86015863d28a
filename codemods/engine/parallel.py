"""Spreads work on files over all cores, once it has shown itself to be long."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from codemods.model.source import Source

T = TypeVar("T")
# Called with what is being done, how many are finished, and out of how many.
Progress = Callable[[str, int, int], None]

# Starting workers takes about this long, so shorter work stays in this process.
_WORTH_FORKING_SECONDS = 0.25
_inherited: dict[str, Any] = {}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_files(
    work: Callable[[Source], T], sources: Sequence[Source], progress: Progress | None
) -> Iterator[T]:
    for count, result in enumerate(_map(work, sources), 1):
        if progress:
            progress("analysing", count, len(sources))
        yield result


def _map(work: Callable[[Source], T], sources: Sequence[Source]) -> Iterator[T]:
    # Workers must inherit what is already known of the tree, and only Linux forks safely.
    can_fork = sys.platform == "linux" and cores() > 1 and not _inherited
    started = time.monotonic()
    for index, source in enumerate(sources):
        spent = time.monotonic() - started
        is_long = min(spent, spent / (index or 1) * (len(sources) - index)) > _WORTH_FORKING_SECONDS
        if can_fork and is_long and len(sources) - index > 1 and threading.active_count() == 1:
            yield from _map_forked(work, sources[index:])
            return
        yield work(source)


def _map_forked(work: Callable[[Source], T], sources: Sequence[Source]) -> Iterator[T]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    _inherited.update(work=work, sources=sources)
    gc.freeze()  # or each worker's collector would copy every page that it shares
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("fork"), _start_worker)
    try:
        chunk = max(1, len(sources) // (cores() * 8))
        yield from pool.map(_work_on, range(len(sources)), chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()
        _inherited.clear()


def _start_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C


def _work_on(index: int) -> Any:
    return _inherited["work"](_inherited["sources"][index])
