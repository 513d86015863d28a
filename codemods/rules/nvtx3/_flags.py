"""Rewrites the library's word on a link line of Make, shell, autotools or Meson."""

import re

from codemods.model.change import Edit
from codemods.model.languages import MAKE, MESON
from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.lists import remove_element, remove_word

from ._link import Link

_FOLDER = re.compile(
    r"""(?<![\w-])-L ?"?((?:\$\(\w+\)|\$\{\w+\}|\$\w|[\w/.+-])+)(?="?(?:[\s',;)]|$))"""
)
# What stands before a flag that is linked only where the library exists. A `)` follows the flag.
_IF_EXISTS = (
    r"\$\((?:if \$\(wildcard [^,\n]*libnvToolsExt\.so\),"
    r"|test ! -e [^|\n]*libnvToolsExt\.so \|\| echo )$"
)


def flag_link(source: Source, word: re.Match[str]) -> Link:
    code, (start, end), link = word.string, _span(word), Link(source.place(word.start()))
    if word["windows"]:
        return link._replace(edits=(_remove(source, start, end),), is_windows=True)
    has_dl = _has_dl(source, start, end)
    if re.search(r"(?:,|-Xlinker[ =])\Z", code[max(0, start - 9) : start]):  # an option's value
        return link._replace(edits=(source.edit(start, end, "-ldl"),))
    edit = _remove(source, start, end) if has_dl else source.edit(start, end, "-ldl")
    link = link._replace(edits=(edit,))
    if start < word.start() or not _can_run_test(source, start, end):
        return link
    folders = _library_folders(source, start)
    text = _where_it_exists(source, word, folders) + ("" if has_dl else " -ldl")
    if source.language != MAKE and code[start - 1] == "=":
        text = f'"{text}"'
    return link._replace(
        conditional=(source.edit(start, end, text),), is_guess=not (folders or word["file"])
    )


def _span(word: re.Match[str]) -> tuple[int, int]:
    """The word, with a test for the library around it, or with the start of its quoted path."""
    code, (start, end) = word.string, word.span()
    guard = re.search(_IF_EXISTS, code[max(0, start - 1000) : start])
    if guard and code.startswith(")", end):
        return start - len(guard[0]), end + 1
    head = re.search(
        r"""["']((?:/|[A-Z]:|\$\S*[/\\])[^"'\n=-]*[ (])$""", code[max(0, start - 300) : start]
    )
    if head and re.match(r"\w[^/\\]*[/\\]", word[0]) and code[end : end + 1] == head[0][0]:
        start -= len(head[1])
    return start, end


def _can_run_test(source: Source, start: int, end: int) -> bool:
    """Whether a test in this place would be expanded, and could give two flags."""
    code = source.derive(shell.code_of)
    return not (
        source.language == MESON
        or source.path.endswith((".am", ".pro", ".pri", ".pc", ".pc.in"))
        or code.count("'", source.line_start(start), start) % 2
        or (code[start - 1 : start] == code[end : end + 1] == '"' and code[start - 2] != "=")
    )


def _where_it_exists(source: Source, word: re.Match[str], folders: list[str]) -> str:
    is_make = source.language == MAKE
    beside_nvcc = (
        "$(dir $(shell command -v nvcc))../lib64"
        if is_make
        else "$(dirname $(command -v nvcc))/../lib64"
    )
    files = [f"{folder}/libnvToolsExt.so" for folder in folders or [beside_nvcc]]
    files = [word["file"]] if word["file"] else files
    if is_make:
        return f"$(if $(wildcard {' '.join(files)}),{word[0]})"
    return f"$({' && '.join(f'test ! -e {file}' for file in files)} || echo {word[0]})"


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
