"""Include TVM's NVTX header from its new place.

`tvm/runtime/nvtx.h` is now `tvm/support/cuda/nvtx.h`. A sorted block of includes stays sorted, and
nothing is included twice. The new header neither includes `tvm/runtime/base.h` nor declares
`tvm::runtime`, so a file that relied on one of them gets it back. An `#if` that already chooses
between the two headers is left alone.

Example:

    engine.cc:
    -#include <tvm/runtime/nvtx.h>
    +#include <tvm/runtime/base.h>
    +#include <tvm/support/cuda/nvtx.h>
"""

from collections.abc import Iterator

from codemods.model.change import Result
from codemods.model.tree import Tree
from codemods.rules.moves._follow import results_for


def check(tree: Tree) -> Iterator[Result]:
    return results_for(tree, "tvm", "include")
