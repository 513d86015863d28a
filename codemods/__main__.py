"""The entry point of `nvtx-migrate` and `python -m codemods`."""

import contextlib
import gc
import os
import sys


def main() -> None:
    # A run is short and keeps what it builds, so collecting would only cost time.
    gc.disable()
    from codemods.cli import command

    try:
        command(prog_name="nvtx-migrate")
    except SystemExit as end:
        # All is written and closed, so freeing each object would only keep the user waiting.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with contextlib.suppress(OSError):
                stream.flush()
        os._exit(int(end.code or 0))


if __name__ == "__main__":
    main()
