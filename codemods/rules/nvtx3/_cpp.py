"""Rewrites C and C++ that loads the legacy library, or links it with a pragma."""

import re
from collections.abc import Iterator

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.names import (
    LEGACY,
    NAMES_INTEROP,
    as_interop,
    group_of,
    is_part_of_nvtx,
)
from codemods.analysis.nvtx.search_paths import SearchPaths
from codemods.analysis.nvtx.usage import Usage, Want
from codemods.analysis.toolkit import is_v3
from codemods.model.change import Edit, Harmless, Place, Result, sort_edits
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.includes import delete_directives, includes_of
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    directives_of,
    split_arguments,
    statement_before,
)
from codemods.syntax.cpp.scopes import Outline

from ._outcome import EITHER, LOAD_REMEDY, ONLY_DL, needs_library

_LOADER = regex(r"(?:::)?\b(?:dlopen|LoadLibrary(?:Ex)?[AW]?)\s*\(")
_FILE = regex(
    r'"(?:[^"\s]*[/\\])?(?:libnvToolsExt\.(?:so[.\d]*|dylib)|(?i:nvToolsExt\d*(?:_1)?\.dll)|nvToolsExt\d\d_1)"'
)
_PRAGMA = regex(r'(?i)\s*comment\s*\(\s*lib\s*,\s*"[^"]*nvtoolsext')
_RECEIVER = regex(r"\s*(?:[\w:]+[\s*]+)*([\w.>-]+)\s*=\s*(?:\(\w[\w\s]*\**\)\s*)?")


def _mentions(source: Source, start: int, end: int) -> tuple[Place, ...]:
    return tuple(source.place(m.start()) for m in LEGACY.finditer(source.text, start, end))


def pragmas(tree: Tree, source: Source) -> Iterator[Result]:
    directives = source.derive(directives_of) if not is_part_of_nvtx(source) else ()
    found = [
        d
        for d in directives
        if d.keyword == "pragma" and _PRAGMA.match(source.text, d.argument, d.end)
    ]
    if not found:
        return
    claims = tuple(place for each in found for place in _mentions(source, each.start, each.end))
    usage, excludes = tree.shared(Usage), source.derive(conditionals_of).excludes
    is_fallback = any(
        is_v3(i.path) and excludes(found[0].start, i.start) for i in includes_of(source)
    )
    wants = {want for each in usage.wants.values() for want in each}
    if tree.shared(SearchPaths).has_library_for(source, is_windows=True):
        yield from (Harmless(place, "the project's own copy of the library") for place in claims)
    elif is_fallback and "nvtx3-only" not in tree.options.families:
        yield from (
            Harmless(place, "a fallback that CUDA 12.9 and later need not take") for place in claims
        )
    elif wants & {Want.LIBRARY, Want.LEGACY_WHERE_PRESENT}:
        yield source.finding(found[0].start, needs_library("the project"))._replace(claims=claims)
    else:
        units = tree.shared(LikelyGraph).units_of(source.path)
        own = {source.path, *(path for unit in units for path in usage.origins.get(unit, ()))}
        needs = {path for origins in usage.origins.values() for path in origins}
        groups = (map(group_of, sorted(each)) for each in (own, needs))
        change = source.change(found[0].start, ONLY_DL, delete_directives(source, found), *groups)
        yield change._replace(claims=claims)


def loaders(tree: Tree, source: Source) -> Iterator[Result]:
    code = source.derive(code_of)
    names = [
        name
        for name in (_FILE.finditer(source.text) if not is_part_of_nvtx(source) else ())
        if code[name.start()] == '"'
        and "pragma" not in code[source.line_start(name.start()) : name.start()]
    ]
    ways = (_direct, _in_array, _through_name, _through_wrapper)
    edits = {name: next(filter(None, (way(source, name) for way in ways)), []) for name in names}
    # Two names may lead to one call, which can be rewritten only once.
    overlapping = set(sort_edits(edit for each in edits.values() for edit in each)[1])
    for name, own in edits.items():
        claims = _mentions(source, *name.span())
        if NAMES_INTEROP.search(source.text):
            yield from (Harmless(place, "the file loads nvtx3interop too") for place in claims)
        elif "lib" not in name[0].lower() and tree.shared(SearchPaths).has_dll:
            yield from (
                Harmless(place, "the project's own copy of the library") for place in claims
            )
        elif own and overlapping.isdisjoint(own):
            yield source.change(name.start(), EITHER, own)._replace(claims=claims)
        else:
            yield source.finding(name.start(), LOAD_REMEDY)._replace(claims=claims)


def _direct(source: Source, name: re.Match[str]) -> list[Edit]:
    code = source.derive(code_of)
    calls = _LOADER.finditer(code, max(0, name.start() - 500), name.start())
    around = [call for call in calls if closing(code, call.end() - 1) >= name.end()]
    return [_retried(source, call, name[0], as_interop(name[0])) for call in around[-1:]]


def _retried(source: Source, call: re.Match[str], old: str, new: str) -> Edit:
    """A second statement where one can follow, and else a choice inside the call."""
    code, close = call.string, closing(call.string, call.end() - 1)
    written = source.text[call.start() : close + 1]
    before = statement_before(code, call.start())
    receiver = _RECEIVER.fullmatch(before)
    is_plain = receiver and not re.search(r"\b(?:const|static|else|return)\b|\(.*=", before)
    semicolon = re.compile(r"\s*;").match(code, close + 1)
    if receiver and is_plain and semicolon and Outline(source).at(call.start()).function:
        value = source.text[call.start() - len(before) + receiver.end(1) : close + 1].replace(
            old, new
        )
        line = f"{source.indent_at(call.start())}if (!{receiver[1]}) {receiver[1]}{value};"
        if code[semicolon.end() : source.line_end(close)].strip():
            return source.insert(semicolon.end(), " " + line.lstrip())
        return source.insert_below(semicolon.end(), line)
    start, end = split_arguments(code, call.end(), close)[0]
    first = source.text[start:end]
    return source.edit(start, end, f"{written} ? {first} : {first.replace(old, new)}")


def _in_array(source: Source, name: re.Match[str]) -> list[Edit]:
    """An array of this library's names, whose length nothing spells out, is tried in turn."""
    code = source.derive(code_of)
    opening = code.rfind("{", 0, name.start())
    if opening < 0 or not re.search(
        r"(?:\[\s*\]\s*=?|vector<.*>\s*\w+\s*=?|:)\s*$", statement_before(code, opening)
    ):
        return []
    items = split_arguments(code, opening + 1, closing(code, opening))
    texts = [source.text[start:end] for start, end in items]
    is_own = all(LEGACY.search(text) or text in ("NULL", "nullptr", "0") for text in texts)
    if not is_own or name.span() not in items or re.search(r"<\s*\d\s*;", code):
        return []
    return [source.insert(name.end(), f", {as_interop(name[0])}")]


def _through_name(source: Source, name: re.Match[str]) -> list[Edit]:
    """A constant or a macro holds the file's name, and each load names that."""
    code = source.derive(code_of)
    line = code[source.line_start(name.start()) : name.start()]
    holder = re.search(r"define\s+(\w+)\s+$|(\w+)(?:\[\])?\s*[={(]\s*$", line)
    constant = holder and (holder[1] or holder[2])
    is_unix, edits = "lib" in name[0].lower().rpartition("/")[2][:4], []
    for call in _LOADER.finditer(code) if constant else ():
        start, end = split_arguments(code, call.end(), closing(code, call.end() - 1))[0]
        first = source.text[start:end]
        if first in (constant, f"{constant}.c_str()") and is_unix == ("dlopen" in call[0]):
            edits.append(_retried(source, call, first, as_interop(name[0])))
    return edits


def _through_wrapper(source: Source, name: re.Match[str]) -> list[Edit]:
    """A function of the same file hands its first parameter straight to `dlopen`."""
    code = source.derive(code_of)
    call = re.search(r"(\w+)\s*\(\s*$", statement_before(code, name.start()))
    is_whole = code[name.end() :].lstrip()[:1] in ",)"
    if not call or not is_whole or not Outline(source).at(name.start()).function:
        return []
    wrapper = rf"\b{call[1]}\s*\([^(),]*?(\w+)\s*[,)][^;{{]*\{{[^}}]*dlopen\s*\(\s*\1\b"
    if not re.search(wrapper, code[: name.start()]):
        return []
    return [
        source.edit(
            *name.span(), f"dlopen({name[0]}, RTLD_LAZY) ? {name[0]} : {as_interop(name[0])}"
        )
    ]
