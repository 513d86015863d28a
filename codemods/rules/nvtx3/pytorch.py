"""Report a pinned PyTorch whose CMake files demand the legacy library.

Up to PyTorch 2.7, `find_package(Torch)` asks for `CUDA::nvToolsExt`, so it fails from CUDA 12.9 on
although nothing in the project names it. [Build errors](errors.md#an-old-pytorch) has the recipe.

Example:

    CMakeLists.txt:1:93: nvtx3-pytorch: PyTorch 2.4 asks for CUDA::nvToolsExt, so
      find_package(Torch) fails from CUDA 12.9 on; use PyTorch 2.8 or later, or define that
      target first, as under 'An old PyTorch' in docs/errors.md
      | FetchContent_Declare(torch URL https://example.com/libtorch/cu121/libtorch-shared-with-deps-2.4.1%2Bcu121.zip)
"""

import re
from collections.abc import Iterator

from codemods.analysis.cmake_project import CMakeProject, readable_commands
from codemods.model.change import Finding
from codemods.model.languages import CMAKE, MAKE, OTHER_BUILD, SHELL, language_of
from codemods.model.regex import regex
from codemods.model.tree import Tree

from . import CMAKE_NEEDLES

_FIRST_WITHOUT_LEGACY = (2, 8)
_PIN = regex(
    r"(?im)^[^#\n]*?(?:libtorch/cu\w+/libtorch[a-z\d-]*?-|\btorch==|set\s*\(\s*\w*torch_version\W{1,3}"
    r"|package\s*\(\s*Torch\s+(?=[\d.]+\s+EXACT))(\d+)\.(\d+)(?![\d.]*(?:\+|%2B)(?:cpu|rocm))"
)
_MESSAGE = (
    "PyTorch {}.{} asks for CUDA::nvToolsExt, so find_package(Torch) fails from CUDA 12.9 on; use "
    "PyTorch 2.8 or later, or define that target first, as under 'An old PyTorch' in docs/errors.md"
)


def check(tree: Tree) -> Iterator[Finding]:
    callers = tree.find(CMAKE_NEEDLES, [CMAKE])
    commands = (command for source in callers for command in readable_commands(source))
    if not any((each.name, each.first) == ("find_package", "Torch") for each in commands):
        return
    project = tree.shared(CMakeProject)
    if any(c.name == "add_library" for _, c in project.commands_with("CUDA::nvToolsExt")):
        return
    sources = filter(None, map(tree.read, filter(_may_pin, tree.paths)))
    pins = (
        (source, pin)
        for source in sources
        for pin in (_PIN.finditer(source.text) if b"torch" in source.lowered else ())
        if (int(pin[1]), int(pin[2])) < _FIRST_WITHOUT_LEGACY
    )
    if first := next(pins, None):
        source, pin = first
        yield source.finding(pin.start(1), _MESSAGE.format(pin[1], pin[2]))


def _may_pin(path: str) -> bool:
    """Documents and the project's own CI only show how one may get PyTorch."""
    name, language = path.rpartition("/")[2].lower(), language_of(path)
    is_setup = name.startswith(("setup", "dockerfile")) or "requirements" in path
    is_build = is_setup or language in (CMAKE, MAKE, SHELL, OTHER_BUILD)
    return is_build and not re.search(r"(?i)^\.|\b(?:ci|docs?|tests?|github\w*)/", path)
