"""Stop linking libnvToolsExt.

NVTX3 is header-only and needs just `dl`. This covers CMake, Make, shell, autotools, Meson, MSBuild,
Python, Bazel and `#pragma comment(lib)`. `CUDA::nvToolsExt` becomes `CUDA::nvtx3` where the
project's minimum CMake is 3.25, and `CUDA::toolkit ${CMAKE_DL_LIBS}` below that. A link changes
together with the includes that it serves. Where those may still fall back to v2, the library is
linked only where it exists. Where Fortran or other code calls it without a header, it stays, with
a finding.

Example:

    CMakeLists.txt:
    -target_link_libraries(app PRIVATE CUDA::cudart CUDA::nvToolsExt)
    +target_link_libraries(app PRIVATE CUDA::cudart CUDA::nvtx3)
    Makefile:
    -LIBS = -lcudart -lnvToolsExt
    +LIBS = -lcudart -ldl
"""

from collections.abc import Iterator

from codemods.model.change import Change, Finding
from codemods.model.tree import Tree

from ._survey import is_present


def check(tree: Tree) -> Iterator[Change | Finding]:
    if is_present(tree):
        from ._linking import Linking

        yield from Linking(tree).results()
