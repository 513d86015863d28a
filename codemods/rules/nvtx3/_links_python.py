"""The legacy library in Python and Starlark."""

import re
from collections.abc import Iterator

from codemods.model.change import Edit, Finding
from codemods.model.languages import STARLARK
from codemods.model.source import Source
from codemods.syntax.lists import remove_word
from codemods.syntax.literals import PLACEHOLDER, Fragment, fragments_of, outside_comments

from . import LEGACY
from ._link import KNOWS_V3, LOAD_REMEDY, WORD, Link
from ._usage import API_FUNCTION

_IS_BUILD = r"Extension|setup\(|\bload(?:_inline)?\(|set_source|Environment|linkopts|cc_\w+\(|nvcc"
_LINKS = r"(?i)librar|libs?\b|link|ld_?flags"
_NOT_LINKED = r"(?i)exists|isfile|remove|exclude|package(?!_info)|bundle|copy|keywords"
_LOADS = r"CDLL|LoadLibrary|dlopen|find_library|WinDLL"
_WINDOWS = r"""(?i)win32|windows|["']nt["']|["']win["']|msvc|is_win"""
_UNIX = r"(?i)linux|posix|darwin|unix"


def python_links(source: Source) -> Iterator[Link | Finding]:
    if not outside_comments(source, LEGACY):
        return
    for fragment in source.derive(fragments_of):
        literal = fragment.literal
        if (
            "nvtoolsext" not in fragment.text.lower()
            or (fragment.is_code and ("#" in fragment.text or "-lnvToolsExt" not in fragment.text))
            or "==" in literal.receivers
        ):
            continue
        receivers = " ".join(literal.receivers)
        is_sentence = re.search(r"(?i)print|warn|log|error|exit|help", receivers.partition(" ")[0])
        if _is_computed(fragment) and re.search(f"{_LINKS}|-l", f"{receivers} {fragment.text}"):
            problem = 'CUDA 12.9 removed the library that this names; link "dl", except on Windows'
            yield Link(fragment.place(0), problem=problem, is_fallback="nvtx3" in source.text)
            continue
        for word in WORD.finditer(fragment.text) if not is_sentence else ():
            if re.search(_LOADS, receivers) or (
                word["file"] and _is_loaded(source, literal.receivers)
            ):
                if "nvtx3interop" not in source.text:
                    yield fragment.finding(word.start(), LOAD_REMEDY)
            elif link := _link(source, fragment, word, receivers):
                tests = " ".join(test for test, _ in literal.conditions)
                siblings = literal.element.siblings if literal.element else ""
                is_guarded = re.search(KNOWS_V3, tests) or re.search(r"nvToolsExt|\b12\W+9", tests)
                yield link._replace(
                    subject=literal.call, is_fallback=bool(is_guarded or "exists(" in siblings)
                )


def _is_build(source: Source) -> bool:
    return bool(re.search(_IS_BUILD, source.text))


def _knows_windows(source: Source) -> bool:
    return bool(re.search(_WINDOWS, source.text))


def _is_computed(fragment: Fragment) -> bool:
    """Whether the library's name gets its ending at run time."""
    after = fragment.host.text[(end := fragment.literal.parts[-1].end + 1) : end + 20]
    text = fragment.text + PLACEHOLDER * bool(re.match(r" *\+", after))
    pattern = rf"(?:^|-l)nvToolsExt\d*(?:{PLACEHOLDER}|%[sd]|\{{\w*\}})"
    return bool(re.search(pattern, text) and fragment.host.derive(_is_build))


def _calls_loaded_library(source: Source) -> bool:
    return bool(re.search(_LOADS, source.text) and re.search(API_FUNCTION, source.text))


def _is_loaded(source: Source, receivers: tuple[str, ...]) -> bool:
    return source.derive(_calls_loaded_library) or bool(
        receivers and re.search(rf"(?:{_LOADS})\(\s*{re.escape(receivers[0])}\b", source.text)
    )


def _is_passed_on(source: Source, fragment: Fragment) -> bool:
    """Whether the literal is in a variable that is later given as libraries."""
    names = [each.removesuffix("()").partition(".")[0] for each in fragment.literal.receivers]
    uses = rf"(?:libraries|link\w*|ldflags)\W*=[^=\n]*\b(?:{'|'.join(map(re.escape, names))})\b"
    return bool(names and re.search(uses, source.text))


def _is_for_windows(fragment: Fragment) -> bool | None:
    """None where no condition says."""
    for test, is_true in fragment.literal.conditions:
        if re.search(f"{_WINDOWS}|{_UNIX[4:]}", test):
            is_negated = bool(re.search(r"\bnot\b|!=", test))
            return bool(re.search(_WINDOWS, test)) ^ is_negated ^ (not is_true)
    keys = [each for each in fragment.literal.receivers if each[0] in "\"'"]
    if any(re.search(f"{_UNIX}|conditions:default", key) for key in keys):
        return False
    return True if any(re.search(_WINDOWS, key) for key in keys) else None


def _link(source: Source, fragment: Fragment, word: re.Match[str], receivers: str) -> Link | None:
    link, element = Link(fragment.place(word.start())), fragment.literal.element
    is_flag = word["unix"] or word[0].startswith("-l") or "linkopts" in receivers
    if source.language == STARLARK and not is_flag:
        if word["header"] or word["name"] or not re.search("cc_import|cc_library", receivers):
            return None
        problem = 'CUDA 12.9 removed this library; use the nvtx3/ headers with linkopts = ["-ldl"]'
        return link._replace(problem=problem, is_fallback="nvtx3" in source.text)
    is_build = source.derive(_is_build)
    is_linked = is_build and (re.search(_LINKS, receivers) or _is_passed_on(source, fragment))
    # A table of libraries may stand far from the code that builds with it.
    may_be_linked = element if is_build else re.match(r"\W?libraries\b|\S*system_libs", receivers)
    if may_be_linked and word["name"] == fragment.text and not (is_linked or is_flag):
        problem = 'if this is linked, write "dl" in its place: CUDA 12.9 removed the library'
        return None if re.search(_NOT_LINKED, receivers) else link._replace(problem=problem)
    is_checked = re.search(
        r"(?i)check_?(?:lib|c?(?:xx)?_?header)|has_(?:library|header)", receivers
    )
    if is_build and (
        is_checked or (word["header"] and re.search(r"(?i)include|header", receivers))
    ):
        problem = "CUDA 12.9 removed this; look for nvtx3/nvToolsExt.h, and link dl"
        return link._replace(problem=problem, is_fallback="nvtx3" in source.text)
    if word["header"] or re.search(_NOT_LINKED, receivers) or not (is_flag or is_linked):
        return None
    if word["file"] and not re.search(r"(?i)link|ld_?flags|extra_objects", receivers):
        return None
    is_whole = word[0] == fragment.text or bool(word["file"] and " " not in fragment.text)
    if word["name"] and not is_whole:
        is_split = source.text.startswith(".split(", fragment.literal.parts[-1].end + 1)
        problem = 'CUDA 12.9 removed this library; write "dl" in its place'
        return link._replace(problem=problem) if is_split else None
    for_windows = bool(word["windows"]) or _is_for_windows(fragment)
    dl = "dl" if word["name"] else "-ldl"
    others = element.siblings if element and is_whole else fragment.text
    if for_windows or re.search(rf"(?<![\w-]){dl}\b", others):
        removal = _remove(source, fragment, word, is_whole)
        problem = (
            "" if removal else "CUDA 12.9 removed this library, and NVTX3 needs none; remove it"
        )
        link = link._replace(edits=removal, problem=problem, is_windows=bool(for_windows))
    elif word["file"] and "extra_objects" in receivers:
        link = link._replace(
            problem='CUDA 12.9 removed this file; drop it, and add "dl" to libraries'
        )
    elif for_windows is None and source.language != STARLARK and source.derive(_knows_windows):
        link = link._replace(edits=_unless_windows(source, fragment, word, dl, is_whole))
    elif element and word["file"]:
        link = link._replace(
            edits=(source.edit(element.start, element.end, _quoted(fragment, dl)),)
        )
    else:
        link = link._replace(edits=(fragment.edit(*word.span(), dl),))
    if (
        source.language == STARLARK
        or not (element and element.is_literal and is_whole)
        or for_windows
    ):
        return link
    return _with_conditional(source, fragment, link, dl)


def _quoted(fragment: Fragment, text: str) -> str:
    quote = fragment.literal.parts[0].quote[0]
    return quote + text + quote


def _module(source: Source, name: str) -> str:
    return name if name in source.derive(_imported_modules) else f'__import__("{name}")'


def _imported_modules(source: Source) -> set[str]:
    lines = re.findall(r"(?m)^import ([\w., ]+)", source.text)
    names = (name.strip() for line in lines for name in line.split(","))
    return {name.partition(".")[0] for name in names if " " not in name}


def _remove(
    source: Source, fragment: Fragment, word: re.Match[str], is_whole: bool
) -> tuple[Edit, ...]:
    if not is_whole:
        return (remove_word(fragment, fragment.text, *word.span(), continued=True),)
    if fragment.literal.element:
        return (fragment.remove_element(),)
    part = fragment.literal.parts[0]
    call = re.compile(r"\.append\(\s*\w*[\"']$").search(
        source.text, source.line_start(part.start), part.start
    )
    # The call stays, in case it is all that its block holds.
    return (source.edit(call.start(), part.end + 1, ".extend([]"),) if call else ()


def _unless_windows(
    source: Source, fragment: Fragment, word: re.Match[str], dl: str, is_whole: bool
) -> tuple[Edit, ...]:
    element = fragment.literal.element
    if not (element and is_whole):
        return (fragment.edit(*word.span(), dl),)
    if _module(source, "sys") == "sys":
        test = f"sys.platform == {_quoted(fragment, 'win32')}"
    else:
        test = f"{_module(source, 'os')}.name == {_quoted(fragment, 'nt')}"
    return (
        source.edit(element.start, element.end, f"*([] if {test} else [{_quoted(fragment, dl)}])"),
    )


def _with_conditional(source: Source, fragment: Fragment, link: Link, dl: str) -> Link:
    element, os = fragment.literal.element, _module(source, "os")
    assert element
    given = re.search(
        r"library_dirs\s*=\s*(\[[^\[\]\n]*\]|[\w.]+(?=\s*[,)]))", fragment.literal.call
    )
    folders = (
        given[1] if given else f'[{os}.environ.get("CUDA_HOME", "/usr/local/cuda") + "/lib64"]'
    )
    exists = f'any({os}.path.exists(f"{{d}}/libnvToolsExt.so") for d in {folders})'
    text = f"*([{source.text[element.start : element.end]}] if {exists} else [])"
    text += "" if re.search(rf"[\"']{dl}[\"']", element.siblings) else f", {_quoted(fragment, dl)}"
    return link._replace(
        conditional=(source.edit(element.start, element.end, text),), is_guess=not given
    )
