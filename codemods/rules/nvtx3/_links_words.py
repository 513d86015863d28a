"""Which words of Make, shell, autotools and Meson ask for the legacy library."""

import re
from collections.abc import Iterator

from codemods.model.change import Finding
from codemods.model.languages import MAKE, MESON
from codemods.model.source import Source
from codemods.syntax import shell

from ._flags import flag_link
from ._link import (
    HEADER,
    KNOWS_V3,
    ODD_LIBRARY,
    PACKAGE_REMEDY,
    WORD,
    Link,
)
from ._links_meson import meson_call_around, meson_link

_NOT_A_LINK = re.compile(
    r"(?:(?<![\w./])(?<!-o )|(?<=bin/))"
    r"(?:cp|x?copy|ln|mv|rm|ls|install|test|wildcard|find|grep|sed|patchelf|filter-out|subst|exclude)"
    r"(?![\w./])|\$[({](?:CP|LN|RM|INSTALL)"
    r"|\[\[? +!? *-[ef]|LD_PRELOAD|(?i:deps|copy|bundle)\w*\+?="
)
_KNOWS_VERSION = r"\b12[._ ]?0?9|\b120?90\b"
_SEEKS_LIBRARY = r"libnvToolsExt|-lnvToolsExt|grep[^\n]{0,40}(?i:nvtoolsext)"
_ASSIGNMENT = re.compile(r"\s*(?:(?:export|override|local)\s+)?(\w+)\s*[:+?]?=")
_USE_DL = "CUDA 12.9 removed this library; link dl in its place"
_PACKAGE = re.compile(
    r"(?:pkg-config|PKG_C\w+|AX_\w+|\bRequires|\bdependency\((?='nv))[^\n;|]{0,200}?"
    r"(?<![\w/-])(nvToolsExt)\b"
)
_EDITS_TEXT = r"\b(?:sed|grep|filter-out|subst)\b[^;|&]*$"


def word_links(source: Source) -> Iterator[Link | Finding]:
    code = source.derive(shell.code_of)
    lines = {shell.logical_line(source, m.start()) for m in re.finditer("(?i)nvtoolsext", code)}
    for start, end in sorted(lines):
        if package := _PACKAGE.search(code, start, end):
            place = source.place(package.start(1))
            yield Link(place, problem=PACKAGE_REMEDY, is_fallback="nvtx3" in code)
            continue
        for word in WORD.finditer(code, start, end):
            if not shell.is_prose(source, word.start()) and (link := _link(source, word)):
                yield link._replace(
                    subject=_subject(source, start, end),
                    is_fallback=link.is_fallback or _is_guarded(source, word.start(), start),
                )
        for odd in re.compile(rf"(?<![\w-])(?=-l){ODD_LIBRARY}").finditer(code, start, end):
            yield Link(source.place(odd.start()), problem=_USE_DL)
    yield from _header_probes(source)


def _header_probes(source: Source) -> Iterator[Link]:
    """Tests for the header, and includes of it in the programs that a script writes."""
    code = source.derive(shell.code_of)
    for header in re.finditer(HEADER, source.text) if "nvtx3" not in code else ():
        start = header.start()
        before = source.text[max(source.line_start(start), start - 300) : start]
        is_tested = code[start] != " " and re.search(
            r"(?:\$\(wildcard|(?:\btest|\[) +(?:! +)?-[efrs]|\s-include) +\S*$", before
        )
        # To the lexer, `#include` in a here-document starts a comment.
        is_included = re.fullmatch(r"""(?:[^#]*["'\[\\])?#include *[<"]""", before)
        if is_included and before.startswith("#"):
            is_included = re.search(r"<<|\bAC_\w+\(", code[max(0, start - 2000) : start])
        if (is_tested or is_included) and not re.search(rf"\bdnl\b|{_EDITS_TEXT}", before):
            edits = (source.insert(start, "nvtx3/"),)
            yield Link(source.place(start), edits, is_for_library=False)


def _gates_feature(source: Source, block: shell.Block) -> bool:
    """Whether a test for the library also turns the ranges on."""
    code = source.derive(shell.code_of)
    switch = re.search(r"(?:-D|AC_DEFINE\W+)\w*(?:NVT|PROF)", code[block.start : block.end])
    return bool(switch and re.search(_SEEKS_LIBRARY, block.tests) and "nvtx3" not in code)


def _subject(source: Source, start: int, end: int) -> str:
    """A command, and in Make the rule that it is the recipe of. A variable may go anywhere."""
    code = source.derive(shell.code_of)
    if _ASSIGNMENT.match(code, start, end):
        return ""
    while source.language == MAKE and start and code[start] == "\t":
        start = shell.logical_line(source, start - 1)[0]
    return code[start:end]


def _is_guarded(source: Source, offset: int, line_start: int) -> bool:
    code = source.derive(shell.code_of)
    blocks = shell.blocks_around(source, offset)
    if any(_gates_feature(source, block) for block in blocks):
        return False
    before = code[max(line_start, offset - 2000) : offset]
    if re.search(r"(?:\$\(if|\btest\b|\[ ).*(?:libnvToolsExt|(?i:nvtx3))", before):
        return True
    if any(re.search(f"{KNOWS_V3}|{_KNOWS_VERSION}|{_SEEKS_LIBRARY}", b.tests) for b in blocks):
        return True
    # A version test whose other branch is for NVTX3. One for 13 still takes v2 on 12.9.
    return any(
        re.search(r"(?i)version|major", b.tests) and re.search(KNOWS_V3, code[b.start : b.end])
        for b in blocks[:1]
        if not re.search(r"\b13(?:0|000)?\b", b.tests)
    )


def _link(source: Source, word: re.Match[str]) -> Link | None:
    code, (start, end) = word.string, word.span()
    line_start = shell.logical_line(source, start)[0]
    before, link = code[max(line_start, start - 2000) : start], Link(source.place(start))
    if source.language == MESON and (call := meson_call_around(word)):
        return meson_link(source, word, call)
    if check := re.search(r"\b(AC_CHECK_LIB|AC_SEARCH_LIBS|AC_CHECK_HEADERS?)\([^()]*$", before):
        if word["unix"] or (word["header"] is None) == check[1].startswith("AC_CHECK_HEADER"):
            return None if not word["unix"] else flag_link(source, word)
        problem = (
            "this check fails from CUDA 12.9 on; use AC_CHECK_HEADER([nvtx3/nvToolsExt.h]) "
            "and AC_SEARCH_LIBS([dlopen], [dl])"
        )
        return link._replace(problem=problem, is_fallback="nvtx3" in code)
    if word["file"] and any(_gates_feature(source, b) for b in shell.blocks_around(source, start)):
        problem = (
            "from CUDA 12.9 on this is not found, and the feature goes off; "
            "test for include/nvtx3/nvToolsExt.h, and link -ldl"
        )
        return link._replace(problem=problem)
    if word["header"] or (_NOT_A_LINK.search(re.split(r"&&|;", before)[-1]) and not word["unix"]):
        return None
    if re.search(_EDITS_TEXT, before):
        return None
    variable = _ASSIGNMENT.match(before)
    if word["name"] and source.language == MESON:
        return link._replace(problem=_USE_DL, is_fallback="nvtx3" in code)
    if word["name"]:
        is_listed = variable and "lib" in variable[1].lower()
        holder = variable or re.search(r"\bfor\s+(\w+)\s+in\s[^;]*$", before)
        is_prefixed = holder and re.search(rf"-l[$(,{{]+{holder[1]}\b|\b{holder[1]}:%=-l%", code)
        is_argument = re.search(
            r"(?:\s-l\{?\w[\w,]*,|--library[= ](?:[\w,]*,)?|\s-l[\"'])$", before
        )
        if is_argument or is_prefixed or (is_listed and re.search(r"-l[$%]|addprefix\s+-l", code)):
            return link._replace(edits=(source.edit(start, end, "dl"),))
        is_passed = re.search(r"\$[({]call\s[^()]*$|^\s*\w*(?:link|lib)\w*\s[^=;]*$", before)
        return link._replace(problem=_USE_DL) if is_listed or is_passed else None
    if word["file"]:
        uses = re.findall(rf"(?m)^(.*?)\$[({{]?{variable[1]}\b", code) if variable else []
        is_prerequisite = source.language == MAKE and any(
            re.match(r"[^=\t]*:(?!=)", use) for use in (before, *uses)
        )
        is_sought = before.endswith("-print-file-name=")
        if is_prerequisite or is_sought or any(map(_NOT_A_LINK.search, uses)):
            return link._replace(problem="CUDA 12.9 removed this file; drop it here, and link -ldl")
        line = code[line_start : shell.logical_line(source, start)[1]]
        if not re.search(
            r"\s-[olL]|\b(?:nvcc|g?cc|CXX|NVCC|CC)\b|[gc]\+\+|link_args", line
        ) and not (variable and re.search(r"(?i)lib|ld|link|flags", variable[1])):
            return None  # a file to pack or to load
    return flag_link(source, word)
