"""Where CMake looks for the legacy header or library."""

import re
from collections.abc import Iterator

from codemods.model.change import Edit
from codemods.model.source import Source
from codemods.syntax.cmake import Command, code_of
from codemods.syntax.lists import remove_word

from ._cmake_items import DL, REMEDY, if_found
from ._cmake_project import LINKED, CMakeProject
from ._link import Link
from ._vendoring import has_parent_first

_NAMES_HEADER = r"find_path|find_file|check_include_file\w*|target_precompile_headers"


def knows_v3(source: Source) -> bool:
    return "nvtx3" in source.derive(code_of)


def header_link(source: Source, command: Command, item: re.Match[str]) -> Link | None:
    code, link = item.string, Link(source.place(item.start()), is_for_library=False)
    text = code[command.start : command.end]
    if "nvtx3/" + item[0] in text or ("nvtx3" in text and not has_parent_first(text)):
        return None
    is_probe = bool(command.parts) and "EXISTS" in command.values
    if is_probe or re.fullmatch(_NAMES_HEADER, command.name):
        edits = (source.insert(item.start(), "nvtx3/"),)
        if source.derive(knows_v3):
            return link._replace(edits=edits, conditional=(), is_fallback=is_probe)
        return link._replace(edits=edits, conditional=_either_header(source, command, item))
    is_included = re.search(r"#\s*include\W+$", code[command.start : item.start()][-40:])
    if command.name.startswith("check_") or (is_included and "REPLACE" not in command.values):
        problem = f"this stops compiling from CUDA 12.9 on; {REMEDY}"
        return link._replace(problem=problem, is_fallback=source.derive(knows_v3))
    return None


def _either_header(
    source: Source, command: Command, item: re.Match[str]
) -> tuple[Edit, ...] | None:
    """A search that takes NVTX3's header first, and the legacy one next."""
    if not command.name.startswith("find_") or not item.string[item.start() - 1].isspace():
        return None
    rest = command.values[2:3]
    if "NAMES" not in command.values and rest and not re.fullmatch("[A-Z_]+", rest[0]):
        return None  # the short form, whose folders would become names
    keyword = "" if "NAMES" in command.values else "NAMES "
    return (source.insert(item.start(), f"{keyword}nvtx3/{item[0]} "),)


def find_library_links(project: CMakeProject, source: Source, command: Command) -> Iterator[Link]:
    code, variable = source.derive(code_of), command.first
    names = re.split(r"\b(?:HINTS|PATHS|PATH_SUFFIXES|DOC)\b", " ".join(command.values[1:]))[0]
    if not re.search(r"(?i)(?<![/\w])(?:lib)?nvtoolsext", names) or "nvtx3" in names:
        return
    uses = list(project.commands_using(variable))
    is_optional = any(s is source and if_found(variable) in "".join(c.values) for s, c in uses)
    link = Link(source.place(command.start), is_fallback=is_optional)
    link = link._replace(is_windows="_1" in names and not re.search(r"nvToolsExt(?!\d)", names))
    if not project.roles(variable) <= {LINKED}:
        problem = f"CUDA 12.9 removed this, and {variable} is not just linked; {REMEDY}"
        yield link._replace(
            problem=problem, is_fallback=link.is_fallback or source.derive(knows_v3)
        )
        return
    is_local = all(other is source for other, _ in uses)
    is_local &= all(ancestor.name != "function" for ancestor in command.ancestors)
    setting = DL if is_local else f'"{DL}" CACHE INTERNAL "What NVTX3 needs linked"'
    required = [
        remove_word(source, code, a.start, a.end)
        for a in command.arguments
        if a.value == "REQUIRED"
    ]
    optional = f'{source.indent_at(command.start)}set({variable} "{if_found(variable)}" {DL})'
    yield link._replace(
        edits=(source.edit(command.start, command.end, f"set({variable} {setting})"),),
        conditional=(*required, source.insert_below(command.end, optional)) if is_local else None,
    )
