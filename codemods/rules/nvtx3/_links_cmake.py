"""The legacy library in CMake."""

import re
from collections.abc import Iterator

from codemods.model.change import Edit, Finding
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cmake import Argument, Command, code_of, commands_of
from codemods.syntax.lists import remove_word

from . import LEGACY
from ._cmake_project import (
    COMPONENT,
    FLAG,
    HARMLESS,
    LINKED,
    CMakeProject,
    has_v3_rival,
    is_spaced,
    taken_without_v2,
)
from ._link import (
    HEADER,
    LIBRARY_FILE,
    ODD_LIBRARY,
    PACKAGE_REMEDY,
    UNIX_LIBRARY,
    WINDOWS_LIBRARY,
    Link,
)

_DL = "${CMAKE_DL_LIBS}"
_TARGET = "CUDA::nvToolsExt"
_IF_TARGET = f"$<TARGET_NAME_IF_EXISTS:{_TARGET}>"
_VARIABLE = "CUDA_nvToolsExt_LIBRARY"
_ITEM = re.compile(
    rf'(?<![^\s;:">(,\[])(?:(?P<target>{_TARGET})|(?P<flag>{UNIX_LIBRARY})|(?P<name>(?<!::)nvToolsExt)'
    rf'|(?P<variable>\$\{{{_VARIABLE}\}}|{_VARIABLE})|(?P<file>(?:[^;"<>:\s]{{0,300}}/)?{LIBRARY_FILE})'
    rf'|(?P<windows>(?:-l|(?:(?<=")[^;"<>]{{0,300}}|[^;"<>\s]{{0,300}})/)?{WINDOWS_LIBRARY})'
    rf')(?![^\s;">),\]])|(?P<header>{HEADER})|(?<![\w-])(?P<odd>{ODD_LIBRARY})'
)
_NAMES_HEADER = r"find_path|find_file|check_include_file\w*|target_precompile_headers"
_RUNS_COMMAND = ("add_custom_command", "add_custom_target", "execute_process")
_REMEDY = f"include nvtx3/nvToolsExt.h, and link CUDA::nvtx3 (CMake 3.25) or CUDA::toolkit {_DL}"


class CMakeLinks:
    def __init__(self, tree: Tree, source: Source) -> None:
        self._project = tree.shared(CMakeProject)
        self._source = source
        self._code = source.derive(code_of)
        self._knows_v3 = "nvtx3" in self._code
        self._has_target = self._project.has_nvtx3_target(source)

    def links(self) -> Iterator[Link | Finding]:
        source, name = self._source, self._source.path.rpartition("/")[2]
        first = re.search(LEGACY, self._code)
        if not first:
            return
        outdated = f"this module knows only the legacy NVTX, which CUDA 12.9 removed; {_REMEDY}"
        if name == "FindCUDAToolkit.cmake":
            # An old copy does harm only by hiding the target that would spare the legacy one.
            if not self._knows_v3 and any(self._project.commands_with("CUDA::nvtx3")):
                yield source.finding(first.start(), outdated + ", and update or delete this copy")
        elif re.fullmatch(r"(?i)Find\w*NV(?:TX|Tool)\w*\.cmake", name):
            if not self._knows_v3:
                yield Link(source.place(first.start()), problem=outdated)
        elif name != "FindCUDA.cmake" or "find_cuda_helper_libs" not in self._code.lower():
            for command in source.derive(commands_of):
                if "nvtoolsext" in self._code[command.start : command.end].lower():
                    links = list(self._in_command(command))
                    problems = [link for link in links if link.problem]
                    yield from (self._in_context(command, link) for link in problems[:1] or links)

    def _in_context(self, command: Command, link: Link) -> Link:
        source = self._source
        branches = command.branches + ([command] if command.parts else [])
        is_rivalled = any(has_v3_rival(source, branch) for branch in branches)
        taken = taken_without_v2(source, command)
        if (
            is_rivalled
            and any(taken)
            and "VERSION" in "".join(b.parts[0].condition(source) for b in branches)
        ):
            return link  # the test is wrong, but with NVTX3's includes the link can simply go
        is_tested = any(
            _TARGET in b.condition(source) or _VARIABLE in b.condition(source) for b in branches
        )
        return link._replace(
            is_fallback=link.is_fallback or is_rivalled or all(each is False for each in taken),
            conditional=() if is_tested else link.conditional,
            subject=self._subject(command),
        )

    def _subject(self, command: Command) -> str:
        """The sources of the executable that a command links."""
        makers = (
            self._source.derive(_executables) if command.name == "target_link_libraries" else {}
        )
        return makers.get(command.first, "")

    def _in_command(self, command: Command) -> Iterator[Link]:
        if command.name == "find_library":
            yield from self._find_library(command)
            return
        if command.name.startswith("pkg_") and any(
            v.startswith("nvToolsExt") for v in command.values[1:]
        ):
            place = self._source.place(command.start)
            yield Link(place, problem=PACKAGE_REMEDY, is_fallback=self._knows_v3)
            return
        for argument in command.arguments:
            for item in _ITEM.finditer(self._code, argument.start, argument.end):
                if link := self._item(command, argument, item):
                    yield link

    def _item(self, command: Command, argument: Argument, item: re.Match[str]) -> Link | None:
        source, link = self._source, Link(self._source.place(item.start()))
        if item["header"]:
            return self._header(command, item, link._replace(is_for_library=False))
        component = "nvtx3" if self._has_target else "toolkit"
        renamed = link._replace(edits=(source.edit(*item.span(), f"CUDA::{component}"),))
        query = re.search(
            r"\$<TARGET_(\w+):$", self._code[max(0, item.start() - 40) : item.start()]
        )
        if item["target"] and query and item[0] not in self._project.targets:
            if query[1] == "EXISTS":
                return renamed._replace(is_fallback=True)
            if self._code.startswith(",INTERFACE_INCLUDE_DIRECTORIES", item.end()):
                return renamed._replace(conditional=renamed.edits, is_for_library=False)
            if query[1] != "NAME_IF_EXISTS":
                problem = f"CUDA 12.9 removed {item[0]}, and NVTX3 has no file; remove this use"
                return link._replace(problem=problem)
        is_copied = command.name in ("install", "file", "add_custom_command") and not item["flag"]
        if item[0] in self._project.targets or is_copied or command.first == "REMOVE_ITEM":
            return None
        if item[0] == _VARIABLE and command.name in ("if", "elseif"):
            problem = f"this test is false from CUDA 12.9 on; {_REMEDY}"
            return link._replace(problem=problem, is_fallback=self._knows_v3)
        if item[0] == _VARIABLE == command.first:
            return None
        if command.parts and item["target"]:  # in the test of an `if`, `else` or `endif`
            return renamed
        roles = self._project.role(command, argument)
        if roles == {HARMLESS}:
            return None
        if item["name"] and roles == {COMPONENT}:
            return link._replace(edits=(source.edit(*item.span(), component),))
        # A bracket argument expands no variable, so `${CMAKE_DL_LIBS}` cannot go there.
        if item["odd"] or (argument.value.startswith("[") and not item["flag"]):
            problem = f"CUDA 12.9 removed the library that this names; {_REMEDY}"
            return link._replace(problem=problem) if roles & {LINKED, FLAG} else None
        # `${CMAKE_DL_LIBS}` is a bare `dl`, which only an item of a list of libraries may be.
        is_in_line = is_spaced(argument) and not _is_path(argument, item)
        is_in_line |= argument.value.startswith("[")
        is_linked = roles <= {LINKED, FLAG}
        needs_flag = is_in_line or FLAG in roles
        if (item["flag"] and (needs_flag or self._is_flag_list(command))) or (
            item["file"] and needs_flag and is_linked
        ):
            has_dl = re.match(r"(?:\s+-[\w/.]+)*?\s+-ldl\b", self._code[item.end() : command.end])
            return link._replace(
                edits=(
                    self._remove(command, argument, item)
                    if has_dl
                    else source.edit(
                        argument.start + 1 if _is_path(argument, item) else item.start(),
                        item.end(),
                        "-ldl",
                    ),
                )
            )
        is_listed = command.name in ("set", "list") and item["target"] and LINKED in roles
        # What uses a variable of one item may take no more than one.
        is_listed = is_listed and (self._has_target or command.values[1:] != [_TARGET])
        is_listed = is_listed or (item["windows"] and is_linked)
        if item[0] == _VARIABLE or not (roles == {LINKED} or is_listed or item["flag"]):
            problem = f"CUDA 12.9 removed {item[0]}, and this does more than link it; {_REMEDY}"
            return link._replace(problem=problem)
        if item["windows"]:
            return link._replace(edits=(self._remove(command, argument, item),), is_windows=True)
        wanted = [_DL]
        if item["target"]:
            wanted = ["CUDA::nvtx3"] if self._has_target else ["CUDA::toolkit", _DL]
        wanted = [each for each in wanted if each not in command.values]
        search, optional = self._optional(command, item)
        return link._replace(
            edits=(self._replace(command, argument, item, wanted),),
            conditional=(*search, self._replace(command, argument, item, [optional, *wanted])),
            is_fallback="TARGET_NAME_IF_EXISTS" in argument.value
            or "TARGET_EXISTS" in argument.value
            or f"$<BOOL:{item[0]}>" in argument.value,
        )

    def _header(self, command: Command, item: re.Match[str], link: Link) -> Link | None:
        if "nvtx3" in self._code[command.start : command.end]:
            return None
        is_probe = bool(command.parts) and "EXISTS" in command.values
        if is_probe or re.fullmatch(_NAMES_HEADER, command.name):
            edits = (self._source.insert(item.start(), "nvtx3/"),)
            if self._knows_v3:
                return link._replace(edits=edits, conditional=(), is_fallback=is_probe)
            return link._replace(edits=edits, conditional=self._either_header(command, item))
        is_included = re.search(r"#\s*include\W+$", self._code[command.start : item.start()][-40:])
        if command.name.startswith("check_") or (is_included and "REPLACE" not in command.values):
            problem = f"this stops compiling from CUDA 12.9 on; {_REMEDY}"
            return link._replace(problem=problem, is_fallback=self._knows_v3)
        return None

    def _either_header(self, command: Command, item: re.Match[str]) -> tuple[Edit, ...] | None:
        """A search that takes NVTX3's header first, and the legacy one next."""
        if not command.name.startswith("find_") or not self._code[item.start() - 1].isspace():
            return None
        rest = command.values[2:3]
        if "NAMES" not in command.values and rest and not re.fullmatch("[A-Z_]+", rest[0]):
            return None  # the short form, whose folders would become names
        keyword = "" if "NAMES" in command.values else "NAMES "
        return (self._source.insert(item.start(), f"{keyword}nvtx3/{item[0]} "),)

    @staticmethod
    def _is_flag_list(command: Command) -> bool:
        return command.name in (*_RUNS_COMMAND, "file") or bool(
            re.search(r"FLAGS|OPTIONS", f"{command.name} {' '.join(command.values[:4])}".upper())
        )

    def _optional(self, command: Command, item: re.Match[str]) -> tuple[list[Edit], str]:
        """The item in a form that is empty where the library is missing, and what that needs."""
        if item["target"]:
            return [], _IF_TARGET
        if item["variable"]:
            return [], _if_found(_VARIABLE)
        folders = [
            "${CUDAToolkit_LIBRARY_DIR}",
            "${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}",
            "${CUDA_TOOLKIT_ROOT_DIR}/lib64",
        ]
        folders += [item[0].rpartition("/")[0]] if item["file"] else []
        folders += self._source.derive(_link_directories)
        search = (
            f"find_library(LEGACY_NVTX_LIBRARY nvToolsExt HINTS {' '.join(filter(None, folders))})"
        )
        edit = self._source.insert(
            command.start, f"{search}\n{self._source.indent_at(command.start)}"
        )
        return [edit], _if_found("LEGACY_NVTX_LIBRARY")

    def _replace(
        self, command: Command, argument: Argument, item: re.Match[str], items: list[str]
    ) -> Edit:
        if argument.value == _IF_TARGET:  # the new items need no test
            if items:
                return self._source.edit(argument.start, argument.end, " ".join(items))
            return remove_word(self._source, self._code, argument.start, argument.end)
        if not items:
            return self._remove(command, argument, item)
        whole = self._code[argument.start : argument.end]
        if not item["target"] and (keyword := _configuration(command, argument)):
            # Where there is no `dl`, the keyword would take the next library.
            return self._source.edit(keyword.start, argument.end, " ".join(items))
        if _is_path(argument, item):
            return self._source.edit(argument.start + 1, item.end(), ";".join(items))
        if argument.is_quoted:
            separator = " " if is_spaced(argument) else ";"
            return self._source.edit(*item.span(), separator.join(items))
        is_closed = whole.count("$<") == whole.count(">") and ";" not in whole
        if whole.startswith("$<") and is_closed and len(_ITEM.findall(whole)) == 1:
            text = " ".join(whole.replace(item[0], each) for each in items)
            return self._source.edit(argument.start, argument.end, text)
        if command.name == "set_target_properties":  # which takes one value for each property
            return self._source.edit(
                argument.start, argument.end, f'"{whole.replace(item[0], ";".join(items))}"'
            )
        return self._source.edit(*item.span(), " ".join(items))

    def _remove(self, command: Command, argument: Argument, item: re.Match[str]) -> Edit:
        start, end = item.span()
        if argument.value == item[0] or _is_path(argument, item):
            start, end = (_configuration(command, argument) or argument).start, argument.end
            if command.name == "set_target_properties" or command.values[2:3] == ["CACHE"]:
                return self._source.edit(start, end, '""')  # the value cannot be left out
        return remove_word(self._source, self._code, start, end)

    def _find_library(self, command: Command) -> Iterator[Link]:
        source, variable = self._source, command.first
        names = re.split(r"\b(?:HINTS|PATHS|PATH_SUFFIXES|DOC)\b", " ".join(command.values[1:]))[0]
        if not re.search(r"(?i)(?<![/\w])(?:lib)?nvtoolsext", names) or "nvtx3" in names:
            return
        uses = list(self._project.commands_using(variable))
        is_optional = any(s is source and _if_found(variable) in "".join(c.values) for s, c in uses)
        link = Link(source.place(command.start), is_fallback=is_optional)
        link = link._replace(is_windows="_1" in names and not re.search(r"nvToolsExt(?!\d)", names))
        if not self._project.roles(variable) <= {LINKED}:
            problem = f"CUDA 12.9 removed this, and {variable} is not just linked; {_REMEDY}"
            yield link._replace(problem=problem, is_fallback=link.is_fallback or self._knows_v3)
            return
        is_local = all(other is source for other, _ in uses)
        is_local &= all(ancestor.name != "function" for ancestor in command.ancestors)
        setting = _DL if is_local else f'"{_DL}" CACHE INTERNAL "What NVTX3 needs linked"'
        required = [
            remove_word(source, self._code, a.start, a.end)
            for a in command.arguments
            if a.value == "REQUIRED"
        ]
        optional = f'{source.indent_at(command.start)}set({variable} "{_if_found(variable)}" {_DL})'
        yield link._replace(
            edits=(source.edit(command.start, command.end, f"set({variable} {setting})"),),
            conditional=(*required, source.insert_below(command.end, optional))
            if is_local
            else None,
        )


def _is_path(argument: Argument, item: re.Match[str]) -> bool:
    """Whether the item is the end of one quoted path that has spaces in it."""
    is_last = item["file"] and argument.is_quoted and item.end() == argument.end - 1
    return bool(is_last and re.fullmatch(r"[/$][^;<]*(?: \w[^;< ]*)", argument.value))


def _configuration(command: Command, argument: Argument) -> Argument | None:
    """The keyword that ties this one library to a build type."""
    before = command.arguments[: command.arguments.index(argument)][1:]
    return before[-1] if before and before[-1].value in ("debug", "optimized", "general") else None


def _if_found(variable: str) -> str:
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


def _executables(source: Source) -> dict[str, str]:
    makers = (c for c in source.derive(commands_of) if c.name.endswith("add_executable"))
    return {command.first: " ".join(command.values[1:]) for command in makers}
