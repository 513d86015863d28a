"""The entry point of `nvtx-migrate` and `python -m codemods`."""

import gc


def main() -> None:
    # A run is short and keeps what it builds, so collecting would only cost time.
    gc.disable()
    from codemods.cli import command

    try:
        command(prog_name="nvtx-migrate")
    finally:
        gc.freeze()  # spares the collection at exit too


if __name__ == "__main__":
    main()
