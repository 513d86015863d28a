"""Include NVTX from nvtx3/.

CUDA 12.9 removed the legacy headers. Their twins under `nvtx3/` are there from CUDA 10.0 on. A lone
`__has_include` changes with its include, and an include inside a namespace is hoisted out of it,
where NVTX3 would not compile. In a project that PyTorch hipifies, ROCm keeps the legacy name.
Working fallbacks and vendored copies stay. `--nvtx3-include probe` writes a ladder that falls back
to the legacy header.

Example:

    timer.cu:
    -#include <nvToolsExt.h>
    +#include <nvtx3/nvToolsExt.h>
"""

from collections.abc import Iterator

from codemods.model.change import Change, Finding
from codemods.model.tree import Tree

from ._survey import is_present


def check(tree: Tree) -> Iterator[Change | Finding]:
    if is_present(tree):
        from ._headers import Headers

        yield from Headers(tree).results()
