"""Writes a choice by the toolkit's version in CMake."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from textwrap import indent

from codemods.analysis.cmake_project import readable_commands
from codemods.analysis.cuda13.variants import Variant, applied
from codemods.build.cmake import CMakeStatement
from codemods.build.flow import Flow
from codemods.build.readers import statement_at
from codemods.model.change import Edit
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cmake import Command, argument_at

from ._lines import RELEASE, reason_for

_NVCC = 'CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND CMAKE_CUDA_COMPILER_VERSION'
# The commands that find the toolkit, and the variable in which each leaves its version.
_SETUPS = {
    r"(?:project|enable_language) .*\bCUDA\b": _NVCC,
    r"find_package CUDAToolkit\b|include FindCUDAToolkit\b": "CUDAToolkit_VERSION",
    r"find_package CUDA\b|include FindCUDA\b": "CUDA_VERSION",
}
_PROBE = f"""\
find_program(NVCC_FOR_VERSION NAMES {{names}} $ENV{{{{CUDACXX}}}} nvcc
  PATHS ${{{{CUDAToolkit_ROOT}}}}/bin $ENV{{{{CUDA_PATH}}}}/bin /usr/local/cuda/bin)
execute_process(COMMAND ${{{{NVCC_FOR_VERSION}}}} --version OUTPUT_VARIABLE NVCC_BANNER ERROR_QUIET)
string(REGEX MATCH "{RELEASE}" CUDA_13_OR_LATER "${{{{NVCC_BANNER}}}}")
"""
_MAX_LINES_TO_REPEAT = 3
_ONLY_APPENDS = regex(
    r"""(?i)(?:list|string)\s*\(\s*APPEND\s+\w+[\s"]*\)|set\s*\(\s*(\w+)[\s"]+\$\{\1\}[\s";]*\)"""
    r"""|\w*compile_options\s*\(\s*(?:\S+\s+(?:PRIVATE|PUBLIC|INTERFACE))?\s*\)"""
)


def write(flow: Flow, variants: list[Variant]) -> Iterator[tuple[Variant, list[Edit]]]:
    source, by_statement = variants[0].source, defaultdict(list)
    for variant in variants:
        if isinstance(statement := statement_at(source, variant.start), CMakeStatement):
            by_statement[statement].append(variant)
    probes: list[tuple[Command, Edit]] = []
    comment = f"# {reason_for(variants)}\n"
    for statement, own in by_statement.items():
        command, edits = statement.command, []
        if any(_is_out_of_reach(each) for each in own):
            continue
        if variable := _version_variable(flow, source, command):
            test = f"{variable} VERSION_GREATER_EQUAL 13"
            edits += [_above(source, command, comment)] * bool(comment)
        else:
            test = "CUDA_13_OR_LATER"
            probe = next((edit for other, edit in probes if _surely_ran(other, command)), None)
            if not probe:
                probe = _above(source, command, comment + _probe(flow, source, command))
                probes.append((command, probe))
            edits.append(probe)
        written = source.text[command.start : command.end]
        # Another rule may edit a library or a path, and would miss the copy.
        is_long = written.count("\n") >= _MAX_LINES_TO_REPEAT or re.search(
            "(?i)nvt|include", written
        )
        choose = _by_variables if is_long or command.name == "foreach" else _by_repeating
        edits += choose(source, command, own, test)
        comment = ""
        yield from ((variant, edits) for variant in own)


def _is_out_of_reach(variant: Variant) -> bool:
    """A bracket argument expands no variable."""
    _, argument = argument_at(variant.source, variant.start)
    return not argument or argument.value.startswith(("[[", "[="))


def _above(source: Source, command: Command, lines: str) -> Edit:
    return source.insert(command.start, lines.replace("\n", "\n" + source.indent_at(command.start)))


def _surely_ran(earlier: Command, command: Command) -> bool:
    return earlier.start < command.start and earlier.parent in (None, *command.ancestors)


def _version_variable(flow: Flow, source: Source, command: Command) -> str | None:
    """None where CMake may not have found the toolkit yet."""
    earlier = [each for each in readable_commands(source) if _surely_ran(each, command)]
    for each in reversed(earlier):
        words = " ".join([each.name, *each.values[each.name == "project" :]])
        if variable := next((v for sign, v in _SETUPS.items() if re.match(sign, words)), None):
            return variable
    is_standalone = any(each.name == "project" for each in readable_commands(source))
    if is_standalone or not source.path.endswith("/CMakeLists.txt"):
        return None
    lists = {each.path: each for each in flow.files.related(source)}
    folders = list(folders_of(source.path))[1:]
    parent = next((lists[p] for f in folders if (p := f + "CMakeLists.txt") in lists), None)
    entries = (
        [c for c in readable_commands(parent) if c.name == "add_subdirectory"] if parent else []
    )
    own = [c for c in entries if c.first.strip("./") in source.path] or entries
    return _version_variable(flow, parent, own[0]) if parent and own else None


def _probe(flow: Flow, source: Source, command: Command) -> str:
    """It looks for nvcc as CMake will, and where the file later says that it is."""
    names = ["${CMAKE_CUDA_COMPILER}"]
    for each in readable_commands(source):
        is_later = each.start > command.start and each.name == "set" and not each.parent
        if is_later and each.first == "CMAKE_CUDA_COMPILER" and each.arguments[1:]:
            names.insert(0, source.text[each.arguments[1].start : each.arguments[1].end])
    texts = (each.text for each in flow.files.related(source))
    if any(re.search(r"(?i:find_package)\s*\(\s*CUDA\b", text) for text in texts):
        names += ["${CUDA_NVCC_EXECUTABLE}", "${CUDA_TOOLKIT_ROOT_DIR}/bin/nvcc"]
    return _PROBE.format(names=" ".join(names))


def _by_repeating(
    source: Source, command: Command, variants: list[Variant], test: str
) -> list[Edit]:
    margin = source.indent_at(command.start)
    step = "\t" if "\t" in margin else _step(source)
    new = applied(map(_with_space, variants), source, command.start, command.end)
    if _ONLY_APPENDS.fullmatch(new):
        head = f"if(NOT ({test}))\n" if " " in test else f"if(NOT {test})\n"
    else:
        head = f"if({test})\n{step}{new.replace(chr(10), chr(10) + step)}\n{margin}else()\n"
        head = head.replace("\n", "\n" + margin, 1)
    breaks = re.compile("\n").finditer(source.text, command.start, command.end)
    is_in_quotes = any("\n" in each.value for each in command.arguments)
    end = source.line_end(command.end)
    rest = source.text[command.end : end].strip()
    end = end if not rest or re.match(r"#(?!\[)", rest) else command.end
    return [
        source.insert(command.start, head + margin + step),
        *(source.insert(each.end(), step) for each in breaks if not is_in_quotes),
        source.insert(end, f"\n{margin}endif()"),
    ]


def _step(source: Source) -> str:
    first = re.search(r"(?mi)^(?:if|foreach)\b.*\)\n+([ \t]+)", source.text)
    return first[1] if first else "  "


def _with_space(variant: Variant) -> Variant:
    """The copy needs no gap where something was left out."""
    text, start, end = variant.source.text, variant.start, variant.end
    if variant.on_13 or variant.written[-1] in ";, " or variant.written[0] in ";, ":
        return variant
    if after := re.compile(r"\s+(?=[^\s)#])").match(text, end):
        return variant._replace(end=after.end())
    return variant._replace(start=start - (text[start - 1] == " " and text[start - 2] != " "))


def _by_variables(
    source: Source, command: Command, variants: list[Variant], test: str
) -> list[Edit]:
    edits, new, old = [], [], []
    taken: set[str] = set()
    for variant in variants:
        stem = "CUDA_VERSION_DEPENDENT" if variant.on_13 else "CUDA_OLD_ARCHITECTURES"
        names = (stem + f"_{number}" * (number > 1) for number in count(1))
        taken.add(name := next(each for each in names if each not in taken))
        _, argument = argument_at(source, variant.start)
        is_whole = argument and argument.start == variant.start and variant.written[-1] not in ";,"
        quote = "" if is_whole or variant.on_13 else '"'
        new.append(f"set({name} {variant.on_13 or chr(34) * 2})")
        old.append(f"set({name} {quote}{variant.written}{quote})")
        edits.append(source.edit(variant.start, variant.end, f"${{{name}}}"))
    margin, step = source.indent_at(command.start), _step(source)
    branches = [
        indent("\n".join(lines), step, lambda line: line.startswith("set(")) for lines in (new, old)
    ]
    block = f"if({test})\n{branches[0]}\nelse()\n{branches[1]}\nendif()\n"
    block = re.sub(r"\n(?=\s*set\(|else\(|endif\(|\Z)", "\n" + margin, block)
    return [source.insert(command.start, block), *edits]
