"""What each mention of the legacy library in CMake means."""

import re
from collections.abc import Iterator

from codemods.model.change import Finding
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cmake import Command, code_of, commands_of

from . import LEGACY
from ._cmake_items import DL, ITEM, REMEDY, TARGET, VARIABLE, Item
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
from ._cmake_searches import find_library_links, header_link, knows_v3
from ._link import PACKAGE_REMEDY, Link

_TAKES_TEXT = ("add_custom_command", "add_custom_target", "execute_process", "file")


class CMakeLinks:
    def __init__(self, tree: Tree, source: Source) -> None:
        self._project = tree.shared(CMakeProject)
        self._source = source
        self._code = source.derive(code_of)
        self._knows_v3 = source.derive(knows_v3)
        self._has_target = self._project.has_nvtx3_target(source)
        self._component = "nvtx3" if self._has_target else "toolkit"

    def links(self) -> Iterator[Link | Finding]:
        source, name = self._source, self._source.path.rpartition("/")[2]
        first = re.search(LEGACY, self._code)
        if not first:
            return
        outdated = f"this module knows only the legacy NVTX, which CUDA 12.9 removed; {REMEDY}"
        if name == "FindCUDAToolkit.cmake":
            # An old copy hides `CUDA::nvtx3`, which is harmless once NVTX3 is had without it.
            is_needed = any(self._project.commands_with("CUDA::nvtx3"))
            if not self._knows_v3 and (is_needed or not self._project.includes_v3()):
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
            TARGET in b.condition(source) or VARIABLE in b.condition(source) for b in branches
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
            yield from find_library_links(self._project, self._source, command)
            return
        if command.name.startswith("pkg_") and any(
            v.startswith("nvToolsExt") for v in command.values[1:]
        ):
            place = self._source.place(command.start)
            yield Link(place, problem=PACKAGE_REMEDY, is_fallback=self._knows_v3)
            return
        for argument in command.arguments:
            for match in ITEM.finditer(self._code, argument.start, argument.end):
                if link := self._item(Item(self._source, command, argument, match)):
                    yield link

    def _item(self, item: Item) -> Link | None:
        command, match, link = (
            item.command,
            item.match,
            Link(self._source.place(item.match.start())),
        )
        if match["header"]:
            return header_link(self._source, command, match)
        if match[0] in self._project.targets:
            return None
        if match["target"] and (query := self._query(item, link)):
            return query
        is_copied = command.name in ("install", "file", "add_custom_command") and not match["flag"]
        is_copied &= not (match["target"] and command.name == "install")  # which needs it to exist
        if is_copied or command.first == "REMOVE_ITEM":
            return None
        if match[0] == VARIABLE and command.name in ("if", "elseif"):
            problem = f"this test is false from CUDA 12.9 on; {REMEDY}"
            return link._replace(problem=problem, is_fallback=self._knows_v3)
        roles = self._project.role(command, item.argument)
        if match[0] == VARIABLE == command.first or roles == {HARMLESS}:
            return None
        if match["name"] and roles == {COMPONENT}:
            return link._replace(edits=(item.respell(self._component),))
        # A bracket argument expands no variable, so `${CMAKE_DL_LIBS}` cannot go there.
        if match["odd"] or (item.argument.value.startswith("[") and not match["flag"]):
            problem = f"CUDA 12.9 removed the library that this names; {REMEDY}"
            return link._replace(problem=problem) if roles & {LINKED, FLAG} else None
        if _is_flag(item, roles):
            has_dl = re.match(r"(?:\s+-[\w/.]+)*?\s+-ldl\b", self._code[match.end() : command.end])
            return link._replace(edits=(item.remove() if has_dl else item.respell("-ldl"),))
        return self._library(item, roles, link)

    def _query(self, item: Item, link: Link) -> Link | None:
        """Where the target is not linked, but asked about."""
        renamed = (item.respell(f"CUDA::{self._component}"),)
        start, end = item.match.span()
        query = re.search(r"\$<TARGET_(?!NAME_IF)(\w+):$", self._code[max(0, start - 40) : start])
        if not query:  # perhaps in the test of an `if`, `else` or `endif`
            return link._replace(edits=renamed) if item.command.parts else None
        if query[1] == "EXISTS":
            return link._replace(edits=renamed, is_fallback=True)
        if self._code.startswith(",INTERFACE_INCLUDE_DIRECTORIES", end):
            return link._replace(edits=renamed, conditional=renamed, is_for_library=False)
        problem = f"CUDA 12.9 removed {TARGET}, and NVTX3 has no file; remove this use"
        return link._replace(problem=problem)

    def _library(self, item: Item, roles: set[str], link: Link) -> Link:
        """An item of a list of libraries."""
        command, match, value = item.command, item.match, item.argument.value
        is_listed = command.name in ("set", "list") and match["target"] and LINKED in roles
        # What uses a variable of one item may take no more than one.
        is_listed = is_listed and (self._has_target or command.values[1:] != [TARGET])
        is_listed = is_listed or (match["windows"] and roles <= {LINKED, FLAG})
        if match[0] == VARIABLE or not (roles == {LINKED} or is_listed or match["flag"]):
            problem = f"CUDA 12.9 removed {match[0]}, and this does more than link it; {REMEDY}"
            return link._replace(problem=problem)
        if match["windows"]:
            return link._replace(edits=(item.remove(),), is_windows=True)
        wanted = [DL]
        if match["target"]:
            wanted = ["CUDA::nvtx3"] if self._has_target else ["CUDA::toolkit", DL]
        wanted = [each for each in wanted if each not in command.values]
        tests = ("TARGET_NAME_IF_EXISTS", "TARGET_EXISTS", f"$<BOOL:{match[0]}>")
        return link._replace(
            edits=(item.replace(wanted),),
            conditional=item.make_optional(wanted),
            is_fallback=any(test in value for test in tests),
        )


def _is_flag(item: Item, roles: set[str]) -> bool:
    """Whether it takes `-ldl`. `${CMAKE_DL_LIBS}` is a bare `dl`, fit only for a list."""
    command, argument = item.command, item.argument
    is_in_line = (is_spaced(argument) and not item.ends_path) or argument.value.startswith("[")
    needs_flag = is_in_line or FLAG in roles
    if not item.match["flag"]:
        return bool(item.match["file"]) and needs_flag and roles <= {LINKED, FLAG}
    heading = " ".join([command.name, *command.values[:4]]).upper()
    return needs_flag or command.name in _TAKES_TEXT or bool(re.search("FLAGS|OPTIONS", heading))


def _executables(source: Source) -> dict[str, str]:
    makers = (c for c in source.derive(commands_of) if c.name.endswith("add_executable"))
    return {command.first: " ".join(command.values[1:]) for command in makers}
