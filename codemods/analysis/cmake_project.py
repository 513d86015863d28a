"""What a CMake project can rely on."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.build.files import Build, BuildFiles
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cmake import Command, commands_of

DL_LIBS = "${CMAKE_DL_LIBS}"
# Any other package may bring its own FindCUDAToolkit, as PyTorch does, and hide CMake's.
_PLAIN_PACKAGES = regex(
    r"CUDA(?:Toolkit)?|Threads|OpenMP|OpenACC|MPI|Python\w*|Git|Doxygen|PkgConfig|ZLIB|Boost|GTest"
    r"|BLAS|LAPACK|HDF5|OpenGL|OpenSSL|pybind11|Eigen3|fmt|spdlog|benchmark|Catch2"
)
_FIRST_WITH_NVTX3 = (3, 25)


class CMakeProject:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files = tree.shared(BuildFiles)
        self._keeps_to_itself = cache(self._has_only_plain_packages)

    def commands_with(self, needle: str) -> Iterator[tuple[Source, Command]]:
        """In the project's own files."""
        for source in self._files.of_language(CMAKE):
            if needle in source.text and not self._tree.submodule_of(source.path):
                yield from ((source, c) for c in readable_commands(source) if needle in c.inside)

    def minimum_version(self, source: Source) -> tuple[int, ...]:
        """The lowest CMake that any project around the file asks for. Empty if none surely does."""
        versions = []
        for folder in folders_of(source.path):
            top = self._tree.read(folder + "CMakeLists.txt")
            for command in top.derive(_minimum_commands) if top else ():
                version = re.match(r"(\d+)\.(\d+)", "".join(command.values[1:2]))
                is_certain = version and not command.parent
                versions.append(tuple(map(int, version.groups())) if version and is_certain else ())
        return min(versions, default=())

    def has_nvtx3_target(self, source: Source) -> bool:
        """Whether `CUDA::nvtx3` exists for the file, and for whoever imports its targets."""
        if not source.path.endswith((".txt", ".cmake")) or self._tree.named(
            "FindCUDAToolkit.cmake"
        ):
            return False
        is_new_enough = self.minimum_version(source) >= _FIRST_WITH_NVTX3
        return is_new_enough and self._keeps_to_itself(self._files.related(source))

    def _has_only_plain_packages(self, build: Build) -> bool:
        """Whether no package brings its own FindCUDAToolkit, and no target is exported."""
        own = (each for each in build if not self._tree.submodule_of(each.path))
        for command in (c for each in own for c in readable_commands(each)):
            is_foreign = command.name == "find_package" and not _PLAIN_PACKAGES.fullmatch(
                command.first
            )
            if is_foreign or command.name == "export" or "EXPORT" in command.inside.split():
                return False
        return True


def _minimum_commands(source: Source) -> list[Command]:
    commands = readable_commands(source) if "minimum" in source.text.lower() else ()
    return [command for command in commands if command.name == "cmake_minimum_required"]


def readable_commands(source: Source) -> list[Command]:
    try:
        return source.derive(commands_of) if source.language == CMAKE else []
    except Unreadable:
        return []  # It gets a finding if it needs a change.
