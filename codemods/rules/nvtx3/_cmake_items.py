"""Finds and rewrites the legacy library inside an argument of a CMake command."""

import re

from codemods.model.change import Edit
from codemods.model.source import Source
from codemods.syntax.cmake import Argument, Command, commands_of
from codemods.syntax.lists import remove_word

from ._cmake_project import is_spaced
from ._link import HEADER, LIBRARY_FILE, ODD_LIBRARY, UNIX_LIBRARY, WINDOWS_LIBRARY

DL = "${CMAKE_DL_LIBS}"
TARGET = "CUDA::nvToolsExt"
_IF_TARGET = f"$<TARGET_NAME_IF_EXISTS:{TARGET}>"
VARIABLE = "CUDA_nvToolsExt_LIBRARY"
ITEM = re.compile(
    rf'(?<![^\s;:">(,\[])(?:(?P<target>{TARGET})|(?P<flag>{UNIX_LIBRARY})|(?P<name>(?<!::)nvToolsExt)'
    rf"|(?P<variable>\$\{{{VARIABLE}\}}|@{VARIABLE}@|{VARIABLE})"
    rf'|(?P<file>(?:[^;"<>:\s]{{0,300}}/)?{LIBRARY_FILE})'
    rf'|(?P<windows>(?:-l|(?:(?<=")[^;"<>]{{0,300}}|[^;"<>\s]{{0,300}})/)?{WINDOWS_LIBRARY})'
    rf')(?![^\s;">),\]])|(?P<header>{HEADER})|(?<![\w-])(?P<odd>{ODD_LIBRARY})'
)
REMEDY = f"include nvtx3/nvToolsExt.h, and link CUDA::nvtx3 (CMake 3.25) or CUDA::toolkit {DL}"


class Item:
    """One match of `ITEM`, with the argument and the command that hold it."""

    def __init__(
        self, source: Source, command: Command, argument: Argument, match: re.Match[str]
    ) -> None:
        self._source = source
        self.command = command
        self.argument = argument
        self.match = match

    @property
    def ends_path(self) -> bool:
        """Whether this is the end of one quoted path that has spaces in it."""
        argument, match = self.argument, self.match
        is_last = match["file"] and argument.is_quoted and match.end() == argument.end - 1
        return bool(is_last and re.fullmatch(r"[/$][^;<]*(?: \w[^;< ]*)", argument.value))

    def respell(self, text: str) -> Edit:
        start = self.argument.start + 1 if self.ends_path else self.match.start()
        return self._source.edit(start, self.match.end(), text)

    def replace(self, items: list[str]) -> Edit:
        """Put any number of libraries in its place."""
        source, argument, old = self._source, self.argument, self.match[0]
        if not items:
            return self.remove()
        if not self.match["target"] and (keyword := self._configuration):
            # Where there is no `dl`, the keyword would take the next library.
            return source.edit(keyword.start, argument.end, " ".join(items))
        whole = self.match.string[argument.start : argument.end]
        if argument.value == _IF_TARGET:  # the new items need no test
            old = _IF_TARGET
        elif argument.is_quoted:
            return self.respell(
                (" " if is_spaced(argument) and not self.ends_path else ";").join(items)
            )
        if self.command.name == "set_target_properties":  # which takes one value for each property
            text = '"' + argument.value.replace(old, ";".join(items)) + '"'
            return source.edit(argument.start, argument.end, text)
        is_closed = whole.count("$<") == whole.count(">") and ";" not in whole
        if argument.value.startswith("$<") and is_closed and len(ITEM.findall(whole)) == 1:
            text = " ".join(whole.replace(old, each) for each in items)
            return source.edit(argument.start, argument.end, text)
        return self.respell(" ".join(items))

    def remove(self) -> Edit:
        command, argument, (start, end) = self.command, self.argument, self.match.span()
        if argument.value in (self.match[0], _IF_TARGET) or self.ends_path:
            start, end = (self._configuration or argument).start, argument.end
            if command.name == "set_target_properties" or command.values[2:3] == ["CACHE"]:
                return self._source.edit(start, end, '""')  # the value cannot be left out
        return remove_word(self._source, self.match.string, start, end)

    def make_optional(self, others: list[str]) -> tuple[Edit, ...]:
        """Link it only where it exists, and the others always."""
        source, start = self._source, self.command.start
        if self.match["target"] or self.match["variable"]:
            return (
                self.replace([_IF_TARGET if self.match["target"] else if_found(VARIABLE), *others]),
            )
        folders = [
            "${CUDAToolkit_LIBRARY_DIR}",
            "${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}",
            "${CUDA_TOOLKIT_ROOT_DIR}/lib64",
            (self.match["file"] or "").rpartition("/")[0],
            *source.derive(_link_directories),
        ]
        search = (
            f"find_library(LEGACY_NVTX_LIBRARY nvToolsExt HINTS {' '.join(filter(None, folders))})"
        )
        return (
            source.insert(start, f"{search}\n{source.indent_at(start)}"),
            self.replace([if_found("LEGACY_NVTX_LIBRARY"), *others]),
        )

    @property
    def _configuration(self) -> Argument | None:
        """The keyword that ties this one library to a build type."""
        before = self.command.arguments[: self.command.arguments.index(self.argument)][1:]
        return (
            before[-1] if before and before[-1].value in ("debug", "optimized", "general") else None
        )


def if_found(variable: str) -> str:
    return f"$<$<BOOL:${{{variable}}}>:${{{variable}}}>"


def _link_directories(source: Source) -> list[str]:
    folders = (
        source.text[argument.start : argument.end]
        for command in source.derive(commands_of)
        if command.name.endswith("link_directories")
        for argument in command.arguments[command.name.startswith("target") :]
        if not argument.value.isalpha()
    )
    return list(dict.fromkeys(folders))
