"""The legacy library in the searches of Meson."""

import re

from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.cpp.lexer import closing

from ._link import INTEROP_REMEDY, Link


def meson_call_around(word: re.Match[str]) -> str | None:
    """The search that the word is an argument of."""
    call = re.search(
        r"(find_library|has_header|check_header|modules)\b[^()]*\(?[^()]*$",
        word.string[max(0, word.start() - 200) : word.start()],
    )
    return call and call[1]


def meson_link(source: Source, word: re.Match[str], call: str) -> Link:
    code, start, link = word.string, word.start(), Link(source.place(word.start()))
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


def _fortran_compilers(source: Source) -> list[str]:
    return re.findall(r"(?m)^[ \t]*(\w+)\s*=.*'fortran'", source.derive(shell.code_of))
