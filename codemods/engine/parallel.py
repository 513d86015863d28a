"""Spreads work on files over all cores, once it has shown itself to be long."""

import os
import sys
import threading
import time
from collections.abc import Callable, Sequence

lazy from codemods.engine.pool import map_in_pool

# Called with what is being done, how many are finished, and out of how many.
Progress = Callable[[str, int, int], None]

# Starting a pool costs about a third of this, so less work stays in this process.
WORTH_FORKING_SECONDS = 0.15


def cores() -> int:
    return os.process_cpu_count() or 1


def map_files[File, T](
    work: Callable[[File], T],
    files: Sequence[File],
    progress: Progress | None,
    before_forking: Callable[[], None] = lambda: None,
) -> list[T]:
    """`work` of each file, in order."""
    results: list[T] = []

    def keep(result: T) -> None:
        results.append(result)
        if progress:
            progress("analysing", len(results), len(files))

    for file in files[:1]:  # The first file is not timed, as it pays for imports and caches.
        keep(work(file))
    started = time.monotonic()
    while (left := len(files) - len(results)) > 1:
        timed = len(results) - 1
        # A short sample says little, so at most five times as much work is inferred from it.
        expected = (time.monotonic() - started) * min(left / timed, 5) if timed else 0
        if expected >= WORTH_FORKING_SECONDS and _can_fork():
            before_forking()
            map_in_pool(work, files[len(results) :], cores(), keep)
            break
        keep(work(files[len(results)]))
    # This also does the share of a worker that was killed or could not be started.
    for file in files[len(results) :]:
        keep(work(file))
    return results


def _can_fork() -> bool:
    """Forking is safe only on Linux, and only while there is one thread."""
    return sys.platform == "linux" and threading.active_count() == 1 and cores() > 1
