"""Report code that builds with NVTX v2 and would not with NVTX3.

That is the parts of the API that are gone or changed, a file's own prototypes beside the header,
strict ISO C (where NVTX3 before CUDA 12.9 lacks `PATH_MAX`), and names that clash with `unistd.h`
or `windows.h`, which NVTX3 includes. Each finding holds back the includes and links that it
concerns.

Example:

    main.c:3:25: nvtx3-api: nvtxInitialize returns nothing in NVTX3; do not use its result
"""

from collections.abc import Iterator

from codemods.model.change import Finding
from codemods.model.tree import Tree

from ._survey import is_present


def check(tree: Tree) -> Iterator[Finding]:
    if is_present(tree):
        from ._hazards import Hazards

        yield from Hazards(tree).findings()
