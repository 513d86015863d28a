"""Keep the ranges of a project that embeds TVM.

The class is inline now, so it emits ranges only where `TVM_NVTX_ENABLED` is defined, and TVM
defines that for its own CMake directory alone. Elsewhere the code compiles and the ranges vanish;
in a Debug build the linker may pick that empty copy for TVM's own ranges too. This gives the
project the definition, the NVTX include path and `dl` exactly when TVM has NVTX on. Other builds
get a finding, in the run that migrates them.

Example:

    CMakeLists.txt:
     project(app CXX)
     add_subdirectory(3rdparty/tvm)
    +# TVM sets TVM_NVTX_ENABLED for its own directory only. Without it, our ranges vanish.
    +get_directory_property(tvm_nvtx_definitions DIRECTORY 3rdparty/tvm COMPILE_DEFINITIONS)
    +if(tvm_nvtx_definitions MATCHES "TVM_NVTX_ENABLED(=1|;|$)")
    +  get_directory_property(tvm_nvtx_includes DIRECTORY 3rdparty/tvm INCLUDE_DIRECTORIES)
    +  get_directory_property(tvm_nvtx_cuda DIRECTORY 3rdparty/tvm DEFINITION CUDA_INCLUDE_DIRS)
    +  foreach(tvm_nvtx_include ${tvm_nvtx_includes} ${tvm_nvtx_cuda})
    +    if(EXISTS "${tvm_nvtx_include}/nvtx3/nvToolsExt.h")
    +      include_directories(SYSTEM "${tvm_nvtx_include}")
    +    endif()
    +  endforeach()
    +  add_compile_definitions(TVM_NVTX_ENABLED=1)
    +  link_libraries(${CMAKE_DL_LIBS})
    +endif()
     add_executable(app main.mm)
"""

import re
from collections.abc import Iterator

from codemods.analysis.tvm.checkout import Checkout
from codemods.analysis.tvm.migration import migrated_files
from codemods.analysis.tvm.move import CLASS_NAME, GATE, NEW_HEADER
from codemods.model import languages
from codemods.model.change import Change, Finding
from codemods.model.prefixes import folders_of
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.lexer import code_of
lazy from codemods.analysis.tvm.gating import Gating

lazy from ._embedding import gate_embedders

_USES = (CLASS_NAME, "TVM_NVTX_FUNC_SCOPE")
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "meson.build", "Android.mk", "setup.py")
_REMEDY = (
    f"these ranges are now emitted only where {GATE} is defined, and this build is not one that "
    f"nvtx-migrate can edit; when TVM has NVTX on, compile with -D{GATE}=1 and CUDA's include "
    "path, and link dl"
)


def check(tree: Tree) -> Iterator[Change | Finding]:
    migrated = migrated_files(tree)
    checkout = tree.shared(Checkout)
    roots = [p.removesuffix(NEW_HEADER) for p in tree.named("nvtx.h") if p.endswith(NEW_HEADER)]
    roots += checkout.forks
    candidates = tree.find(_USES, [languages.CPP, *languages.PYTHON_LANGUAGES])
    outside = [source for source in candidates if not source.path.startswith(tuple(roots))]
    gates = tree.find([GATE], [languages.CMAKE]) if checkout.forks else []
    for root in checkout.forks:
        own = [gate for gate in gates if gate.path.startswith(root)]
        yield from _apart_in_fork(tree, root, own, candidates) if own else ()
    if checkout.is_off or not outside:
        return
    users = [source for source in outside if source.path in migrated or _uses_tvm(tree, source)]
    yield from _outside_tvm(tree, users, roots, migrated) if users else ()


def _outside_tvm(
    tree: Tree, users: list[Source], roots: list[str], migrated: set[str]
) -> Iterator[Change | Finding]:

    gating = Gating(tree, roots)
    served = gate_embedders(tree, users, roots, gating)
    yield from filter(None, served.values())
    if not migrated:
        return
    unserved = [u for u in users if not u.path.startswith(tuple(served)) and not gating.is_gated(u)]
    if unserved and _has_build(tree, unserved):
        yield _report(min(unserved, key=lambda source: source.path not in migrated))
    for build, user in gating.other_builds([u for u in users if u not in unserved]):
        named = re.search(re.escape(user.path.rpartition("/")[2].partition(".")[0]), build.text)
        yield build.finding(named.start() if named else 0, f"this builds {user.path}; {_REMEDY}")


def _report(user: Source) -> Finding:
    use = re.search("|".join(_USES), user.text)
    return user.finding(use.start() if use else 0, _REMEDY)


def _apart_in_fork(
    tree: Tree, root: str, gates: list[Source], candidates: list[Source]
) -> Iterator[Finding]:
    """One user of each build in the fork that its directory-wide gate will not reach."""
    builds = {path.removesuffix(name) for name in _BUILD_FILES for path in tree.named(name)}

    def build_of(source: Source) -> str:
        return next((folder for folder in folders_of(source.path) if folder in builds), root)

    settled = set(map(build_of, gates))
    for user in candidates:
        build = build_of(user)
        if build in settled or not user.path.startswith(root):
            continue
        if user.path in tree.shared(Checkout).copies or not _uses_tvm(tree, user):
            continue
        settled.add(build)
        # A subdirectory inherits only what was defined before it was added.
        below = (
            rf"(?s){GATE}.*add_subdirectory\s*\([^)]*\b{re.escape(build[len(folder) : -1])}\b"
            for folder in map(build_of, gates)
        )
        if not any(
            build.startswith(build_of(gate)) and re.search(pattern, gate.text)
            for gate, pattern in zip(gates, below, strict=True)
        ):
            yield _report(user)


def _uses_tvm(tree: Tree, source: Source) -> bool:
    """Whether the file has TVM's class, and not only one of the same name."""
    if source.language != languages.CPP:
        return False

    def is_header(node: Node) -> object:
        path = node if isinstance(node, str) else node.path
        return path.endswith(("tvm/runtime/nvtx.h", "tvm/support/cuda/nvtx.h"))

    graph = tree.shared(IncludeGraph)
    is_included = any(graph.passing(graph.reach(source), GATE, is_header))
    code = source.derive(code_of)
    return any(use in code for use in _USES) and (is_included or f"support::{CLASS_NAME}" in code)


def _has_build(tree: Tree, users: list[Source]) -> bool:
    builds = set(languages.BUILD_LANGUAGES) - {languages.PYTHON}
    return any(re.search(r"load_inline|Extension\(", source.text) for source in users) or any(
        languages.language_of(path) in builds or path.endswith(("setup.py", "SConstruct"))
        for path in tree.paths
    )
