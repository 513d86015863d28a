"""The legacy library in Make, shell, autotools and Meson."""

import re
from collections.abc import Iterator

from codemods.model.change import Edit, Finding
from codemods.model.languages import AUTOCONF, MAKE, MESON, SHELL
from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.cpp.lexer import closing
from codemods.syntax.lists import remove_element, remove_word

from ._link import (
    HEADER,
    INTEROP_REMEDY,
    KNOWS_V3,
    LIBRARY_FILE,
    ODD_LIBRARY,
    PACKAGE_REMEDY,
    UNIX_LIBRARY,
    WINDOWS_LIBRARY,
    Link,
)

_PATH = r"""(?:\$\([^()\s]*\)|\$\{[^{}\s]*\}|[^\s"'=,;()\[\]]){0,300}?"""
WORD = re.compile(
    rf"(?:(?<![^\s\"'=,;(\[])|(?<=\w:[-+]))(?:(?P<unix>{UNIX_LIBRARY})|(?P<file>{_PATH}{LIBRARY_FILE})"
    rf"|(?P<windows>(?:-l|{_PATH}[/\\])?{WINDOWS_LIBRARY})|(?P<name>nvToolsExt)"
    r"|(?P<header>nvToolsExt\w*\.h))(?![^\s\"',;)\]}\\`|&>])"
)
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
_FOLDER = re.compile(
    r"""(?<![\w-])-L ?"?((?:\$\(\w+\)|\$\{\w+\}|\$\w|[\w/.+-])+)(?="?(?:[\s',;)]|$))"""
)
# What stands before a flag that is linked only where the library exists. A `)` follows the flag.
_IF_EXISTS = (
    r"\$\((?:if \$\(wildcard [^,\n]*libnvToolsExt\.so\),"
    r"|test ! -e [^|\n]*libnvToolsExt\.so \|\| echo )$"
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


def _has_dl(source: Source, start: int, end: int) -> bool:
    """Whether `-ldl` is linked whenever this word is, and late enough to serve for it."""
    code, (line_start, line_end) = source.derive(shell.code_of), shell.logical_line(source, start)
    is_variable = source.language == MAKE and code[line_start] != "\t"
    # An earlier mention in the same variable becomes `-ldl` itself.
    pattern = re.compile(rf"(?<![\w-])-l(?:dl{'|nvToolsExt' * is_variable})\b")
    for other in pattern.finditer(code, max(line_start, start - 2000), min(line_end, end + 2000)):
        if start <= other.start() < end:
            continue
        is_earlier = other.start() < start
        between = code[other.end() : start] if is_earlier else code[end : other.start()]
        between = re.sub(r"\$[({]\w+[)}]", "$", between)
        if source.language == MESON:
            between = re.sub("[',]", " ", between)
        if re.search(r"""[;,&|()\[\]}"']""", between):
            continue
        # With --as-needed, a library serves only the objects before it.
        if all(each[0] in "-\\" for each in between.split()) if is_earlier else other[0] == "-ldl":
            return True
    return False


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
    if source.language == MESON and (
        call := re.search(
            r"(find_library|has_header|check_header|modules)\b[^()]*\(?[^()]*$",
            code[max(0, start - 200) : start],
        )
    ):
        return _meson(source, word, call[1], link)
    if check := re.search(r"\b(AC_CHECK_LIB|AC_SEARCH_LIBS|AC_CHECK_HEADERS?)\([^()]*$", before):
        if word["unix"] or (word["header"] is None) == check[1].startswith("AC_CHECK_HEADER"):
            return None if not word["unix"] else _flag(source, word, link)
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
        return link._replace(problem=_USE_DL) if is_listed else None
    if word["file"]:
        uses = re.findall(rf"(?m)^(.*?)\$[({{]?{variable[1]}\b", code) if variable else []
        if any(map(_NOT_A_LINK.search, uses)) or (
            source.language == MAKE and any(re.match(r"[^=\t]*:(?!=)", u) for u in (before, *uses))
        ):
            return link._replace(problem="CUDA 12.9 removed this file; drop it here, and link -ldl")
        line = code[line_start : shell.logical_line(source, start)[1]]
        if not re.search(
            r"\s-[olL]|\b(?:nvcc|g?cc|CXX|NVCC|CC)\b|[gc]\+\+|link_args", line
        ) and not (variable and re.search(r"(?i)lib|ld|link|flags", variable[1])):
            return None  # a file to pack or to load
    return _flag(source, word, link)


def _flag(source: Source, word: re.Match[str], link: Link) -> Link:
    code, (start, end) = word.string, word.span()
    guard = re.search(_IF_EXISTS, code[max(0, start - 1000) : start])
    if guard and code.startswith(")", end):
        start, end = start - len(guard[0]), end + 1
    has_dl = _has_dl(source, start, end)
    # A quoted path is one word, whatever spaces it has.
    head = re.search(
        r"""["']((?:/|[A-Z]:|\$\S*[/\\])[^"'\n=-]*[ (])$""", code[max(0, start - 300) : start]
    )
    if head and re.match(r"\w[^/\\]*[/\\]", word[0]) and code[end : end + 1] == head[0][0]:
        start -= len(head[1])
    if word["windows"]:
        return link._replace(edits=(_remove(source, start, end),), is_windows=True)
    is_attached = code[start - 1 : start] == "," or re.search(
        r"-Xlinker[ =]$", code[max(0, start - 9) : start]
    )
    edit = (
        _remove(source, start, end)
        if has_dl and not is_attached
        else source.edit(start, end, "-ldl")
    )
    link = link._replace(edits=(edit,))
    is_quoted = code.count("'", source.line_start(start), start) % 2
    # Two flags do not fit in one quoted word.
    is_quoted |= code[start - 1 : start] == code[end : end + 1] == '"' and code[start - 2] != "="
    if (
        is_attached
        or is_quoted
        or start < word.start()
        or source.path.endswith((".am", ".pro", ".pri", ".pc", ".pc.in"))
    ):
        return link
    folders = _library_folders(source, start)
    is_make = source.language == MAKE
    beside_nvcc = (
        "$(dir $(shell command -v nvcc))../lib64"
        if is_make
        else "$(dirname $(command -v nvcc))/../lib64"
    )
    files = (
        [word["file"]]
        if word["file"]
        else [f"{f}/libnvToolsExt.so" for f in folders or [beside_nvcc]]
    )
    if is_make:
        text = f"$(if $(wildcard {' '.join(files)}),{word[0]})"
    elif source.language in (SHELL, AUTOCONF):
        text = f"$({' && '.join(f'test ! -e {file}' for file in files)} || echo {word[0]})"
    else:
        return link
    dl = "" if has_dl else " -ldl"
    if not is_make and code[start - 1] == "=":
        text, dl = f'"{text}{dl}"', ""
    return link._replace(
        conditional=(source.edit(start, end, text + dl),), is_guess=not (folders or word["file"])
    )


def _library_folders(source: Source, offset: int) -> list[str]:
    """Those that the link's own line searches, and those elsewhere that are named for CUDA."""
    start, end = shell.logical_line(source, offset)
    line = source.derive(shell.code_of)[max(start, offset - 2000) : min(end, offset + 2000)]
    return list(dict.fromkeys([*_FOLDER.findall(line), *source.derive(_cuda_folders)]))


def _cuda_folders(source: Source) -> list[str]:
    found = dict.fromkeys(_FOLDER.findall(source.derive(shell.code_of)))
    return [folder for folder in found if re.search(r"(?i)cuda|nv[tch]|toolkit", folder)][:8]


def _remove(source: Source, start: int, end: int) -> Edit:
    code = source.derive(shell.code_of)
    quote = code[start - 1 : start]
    if quote and quote in "\"'" and code[end : end + 1] == quote and code[start - 2] != "=":
        start, end = start - 1, end + 1
        if source.language == MESON:
            return remove_element(source, start, end)
    if option := re.search(
        r"(?<![^\s=])(?:-l ?|-Xlinker[ =]|-Wl,)$", code[max(0, start - 10) : start]
    ):
        if code[end : end + 1] == ",":
            return source.edit(start, end + 1)
        start -= len(option[0])
    return remove_word(source, code, start, end, continued=True)


def _fortran_compilers(source: Source) -> list[str]:
    return re.findall(r"(?m)^[ \t]*(\w+)\s*=.*'fortran'", source.derive(shell.code_of))


def _meson(source: Source, word: re.Match[str], call: str, link: Link) -> Link | None:
    code, start = word.string, word.start()
    if word["header"]:
        edit = source.insert(start, "nvtx3/")
        return link._replace(edits=(edit,), is_for_library=False, is_fallback="nvtx3" in code)
    if call == "modules":
        problem = (
            "CUDA 12.9 removed this module, and Meson has none for NVTX3; drop it, and link dl"
        )
        return link._replace(problem=problem)
    opening = code.rindex("(", 0, start)
    close = closing(code, opening)
    head = re.search(
        r"(?:(\w+)\s*=\s*)?((?:\w+\.get_compiler\([^()]*\)|\w+)\.find_library)\s*$",
        code[max(0, opening - 300) : opening],
    )
    if not head:
        return link._replace(problem="CUDA 12.9 removed this library; find dl in its place")
    compiler = head[2].removesuffix(".find_library")
    is_optional = bool(re.search(r"required\s*:\s*false", code[opening:close]))
    is_tested = code.startswith(".found", close + 1) or (head[1] and f"{head[1]}.found()" in code)
    if "fortran" in compiler or compiler in ("fc", *source.derive(_fortran_compilers)):
        return link._replace(
            problem=f"Fortran needs a library, and CUDA 12.9 removed this one; {INTEROP_REMEDY}",
            is_fallback="nvtx3" in code,
        )
    if is_tested:
        problem = (
            "from CUDA 12.9 on this is not found, and the feature goes off; test "
            "has_header('nvtx3/nvToolsExt.h'), and link find_library('dl', required: false)"
        )
        return link._replace(problem=problem, is_fallback="nvtx3" in code)
    dl = "('dl', required: false)"
    rest = re.sub(r",\s*required\s*:\s*[^,]+", "", source.text[opening:close]).rstrip(", \n")
    both = f"[{head[2]}{rest}, required: false), {head[2]}{dl}]"
    return link._replace(
        edits=(source.edit(opening, close + 1, dl),),
        conditional=(source.edit(opening - len(head[2]), close + 1, both),),
        is_windows=bool(word["windows"]),
        is_fallback=is_optional and "find_library('dl'" in code,
    )
