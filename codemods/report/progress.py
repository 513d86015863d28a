"""A progress bar on the terminal."""

import time
from typing import NoReturn
lazy from threading import RLock

lazy from tqdm import tqdm

DELAY_SECONDS = 0.5


class ProgressBar:
    """Shows itself on stderr only once a run has proved long."""

    def __init__(self) -> None:
        self._due = time.monotonic() + DELAY_SECONDS
        self._bar: tqdm[NoReturn] | None = None

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if self._bar is not None and (done == total or total != self._bar.total):
            self.clear()
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif done < total and time.monotonic() >= self._due:
            # Its monitor thread would rule out forking, and its own lock would start a process.
            tqdm.monitor_interval = 0
            tqdm.set_lock(RLock())
            self._bar = tqdm(desc=label, initial=done, total=total, unit="file", leave=False)
