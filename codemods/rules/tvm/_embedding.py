"""Finds where CMake projects embed TVM, and passes TVM's NVTX setting on to them."""

import posixpath
import re
from collections.abc import Iterator

from codemods.analysis.moves.table import build_key
from codemods.analysis.tvm.gating import Gating
from codemods.analysis.tvm.move import GATE
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE
from codemods.build.readers import statement_at
from codemods.model.change import Change, Finding, Group
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, unreadable_finding
from codemods.syntax.cmake import Command, commands_of

_WHY = f"# TVM sets {GATE} for its own directory only. Without it, our ranges vanish."

# For a project that adds TVM before any target of its own.
_BELOW_TVM = f"""{_WHY}
get_directory_property(tvm_nvtx_definitions DIRECTORY @TVM@ COMPILE_DEFINITIONS)
if(tvm_nvtx_definitions MATCHES "{GATE}(=1|;|$)")
  get_directory_property(tvm_nvtx_includes DIRECTORY @TVM@ INCLUDE_DIRECTORIES)
  get_directory_property(tvm_nvtx_cuda DIRECTORY @TVM@ DEFINITION CUDA_INCLUDE_DIRS)
  foreach(tvm_nvtx_include ${{tvm_nvtx_includes}} ${{tvm_nvtx_cuda}})
    if(EXISTS "${{tvm_nvtx_include}}/nvtx3/nvToolsExt.h")
      include_directories(SYSTEM "${{tvm_nvtx_include}}")
    endif()
  endforeach()
  add_compile_definitions({GATE}=1)
  link_libraries(${{CMAKE_DL_LIBS}})
endif()"""

# For every other layout: at the very end, when all targets exist.
_AT_THE_END = f"""{_WHY}
function(share_tvm_nvtx)
  set(pending "${{CMAKE_CURRENT_SOURCE_DIR}}")
  set(targets "")
  set(candidates "")
  set(is_on OFF)
  while(pending)
    list(POP_FRONT pending folder)
    get_directory_property(definitions DIRECTORY "${{folder}}" COMPILE_DEFINITIONS)
    if(definitions MATCHES "{GATE}(=1|;|$)")
      get_directory_property(includes DIRECTORY "${{folder}}" INCLUDE_DIRECTORIES)
      get_directory_property(cuda DIRECTORY "${{folder}}" DEFINITION CUDA_INCLUDE_DIRS)
      list(APPEND candidates ${{includes}} ${{cuda}})
      set(is_on ON)
    else()
      get_directory_property(own DIRECTORY "${{folder}}" BUILDSYSTEM_TARGETS)
      get_directory_property(below DIRECTORY "${{folder}}" SUBDIRECTORIES)
      list(APPEND targets ${{own}})
      list(APPEND pending ${{below}})
    endif()
  endwhile()
  foreach(target ${{targets}})
    get_target_property(type ${{target}} TYPE)
    if(is_on AND NOT type MATCHES "INTERFACE|UTILITY")
      target_compile_definitions(${{target}} PRIVATE {GATE}=1)
      set_property(TARGET ${{target}} APPEND PROPERTY LINK_LIBRARIES ${{CMAKE_DL_LIBS}})
      foreach(include ${{candidates}})
        if(EXISTS "${{include}}/nvtx3/nvToolsExt.h")
          target_include_directories(${{target}} SYSTEM PRIVATE "${{include}}")
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()
share_tvm_nvtx()"""

_TVM_FOLDER = regex(
    r"(?i)(?:^|/)(?:(?:apache-|incubator-)?tvm(?:[-_](?:src|unity|fork|v?[\d.]+))?|relax)/?$"
    r"|\{(?:\w+_)?tvm(?:_(?:source|src|root|home|dir|path|checkout))*\}/?$"
)
_MAKES_TARGETS = regex(r"add_subdirectory|add_(?:library|executable|module)$")


def gate_embedders(
    tree: Tree, users: list[Source], tvm_roots: list[str], gating: Gating
) -> dict[str, Change | Finding | None]:
    """For the folder of each project that embeds TVM and has users: what it needs, if anything."""
    needs: dict[str, Change | Finding | None] = {}
    for source in tree.find(["tvm"], [CMAKE]):
        if source.path.startswith(tuple(tvm_roots)) or not (top := _top_of(tree, source, users)):
            continue
        folder = top.path.removesuffix("CMakeLists.txt")
        keys = [build_key(f"tvm:{folder.rstrip('/')}")]
        is_gated = all(gating.is_gated(u, CMAKE) for u in users if u.path.startswith(folder))
        try:
            sites = list(_sites(tree, source, tvm_roots))
            if sites and is_gated:
                needs[folder] = None
            elif sites:
                is_simple = source is top and folder not in needs and _is_early(tree, top, sites)
                needs[folder] = _below(source, sites[0], keys) if is_simple else _at_end(top, keys)
        except Unreadable as reason:
            if "add_subdirectory" in source.text and not is_gated:
                needs[folder] = unreadable_finding(source, reason, reason.offset)._replace(
                    blocks=tuple(keys)
                )
    return needs


def _top_of(tree: Tree, source: Source, users: list[Source]) -> Source | None:
    """The outermost CMakeLists.txt of the project, if the project has users of the class."""
    folders, top = source.path.split("/")[:-1], None
    for length in range(len(folders), -1, -1):
        path = posixpath.join(*folders[:length], "CMakeLists.txt")
        candidate = tree.read(path) if path in tree.named("CMakeLists.txt") else None
        is_own_project = top and re.search(r"(?im)^\s*project\s*\(", top.text)
        leads_here = candidate and re.search(
            rf"(?i)add_subdirectory\s*\([^)]*{re.escape(''.join(folders[length : length + 1]))}",
            candidate.text,
        )
        if candidate and (leads_here or not is_own_project):
            top = candidate
    folder = top.path.removesuffix("CMakeLists.txt") if top else ""
    return top if any(user.path.startswith(folder) for user in users) else None


def _sites(tree: Tree, source: Source, tvm_roots: list[str]) -> Iterator[Command]:
    for command in source.derive(commands_of):
        if command.name == "add_subdirectory":
            values = command.values[:2]  # the source folder, and the one to build in
            values += _values(tree, source, command) if "$" in command.first else []
            folder = posixpath.dirname(source.path)
            tails = [re.sub(r"^\$\{\w+\}/", "", value) for value in values]
            places = {posixpath.normpath(posixpath.join(folder, tail)) + "/" for tail in tails}
            if any(map(_TVM_FOLDER.search, values)) or not places.isdisjoint(tvm_roots):
                yield command
        elif command.name in ("fetchcontent_makeavailable", "cpmaddpackage") and any(
            re.search(r"(?i)(?:^|/|apache[-_])tvm(?:$|[#@]|[-_](?:src|source|project)$)", value)
            for value in command.values
        ):
            yield command


def _values(tree: Tree, source: Source, command: Command) -> list[str]:
    """What the command's first argument may hold, spelled as in CMake."""
    statement = statement_at(source, command.start)
    words = statement.words[:1] if statement else []
    values = (value for w in words for value in tree.shared(Flow).values(w, w.text.rstrip("/")))
    return [REFERENCE.sub(r"${\1}", value) for value in values]


def _is_early(tree: Tree, source: Source, sites: list[Command]) -> bool:
    """Whether directory-wide settings made right below TVM reach every target."""
    site, commands = sites[0], source.derive(commands_of)
    is_direct = site.name == "add_subdirectory" and all(a.parts for a in site.ancestors)
    earlier = [command for command in commands if command.start < site.start]
    seen = {source.path}
    for command in earlier:  # which grows by what it includes
        name = command.first.rpartition("/")[2] if command.name == "include" else ""
        for path in {*tree.named(name), *tree.named(f"{name}.cmake")} - seen:
            seen.add(path)
            if (included := tree.read(path)) and included.language == CMAKE:
                earlier += included.derive(commands_of)
    return is_direct and len(sites) == 1 and not any(_MAKES_TARGETS.search(c.name) for c in earlier)


def _below(source: Source, site: Command, keys: list[Group]) -> Change:
    folder = source.text[site.arguments[0].start : site.arguments[0].end]
    indent = source.indent_at(site.start)
    lines = "\n".join(indent + line for line in _BELOW_TVM.split("\n")).replace("@TVM@", folder)
    edit = source.insert_below(site.end, lines)
    return source.change(site.start, f"pass TVM's {GATE} on to this project", [edit], keys)


def _at_end(top: Source, keys: list[Group]) -> Change:
    end = len(top.text.rstrip("\n"))
    definition, _, call = _AT_THE_END.rpartition("\n")
    # A `return()` is an end too, so the function is defined above the first.
    returns = [
        command
        for command in top.derive(commands_of)
        if command.name == "return"
        and not any(block.name in ("function", "macro") for block in command.ancestors)
    ]
    edits = [top.insert_below(end, "\n" + (call if returns else _AT_THE_END))]
    for command in returns:
        lead = "" if command.parent or command is not returns[0] else f"{definition}\n"
        edits.append(top.insert(command.start, f"{lead}{call}\n{top.indent_at(command.start)}"))
    if returns and (blocks := list(returns[0].ancestors)):
        edits.append(top.insert((blocks[-1].parts or blocks[-1:])[0].start, f"{definition}\n\n"))
    return top.change(end, f"pass TVM's {GATE} on to this project", edits, keys)
