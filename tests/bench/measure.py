"""Times whole processes side by side."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process, which may be git


def program(name):
    return str(Path(sys.executable).with_name(name))


def once(command, folder):
    # An installed package has its bytecode, so the benchmark's must too.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    # `git grep` ends with 1 when nothing matches.
    if process.returncode not in ((0, 1) if command[0] == "git" else (0,)):
        raise subprocess.CalledProcessError(process.returncode, command)
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def medians(commands, folder, runs):
    """The commands take turns, so that a busy moment hits them all. The first turn warms up."""
    os.sync()  # Otherwise the system would write a new tree to disk during the timing.
    turns = [[once(command, folder) for command in commands.values()] for _ in range(runs + 1)]
    return {
        name: Timing(*map(statistics.median, zip(*timings, strict=True)))
        for name, timings in zip(commands, zip(*turns[1:], strict=True), strict=True)
    }
