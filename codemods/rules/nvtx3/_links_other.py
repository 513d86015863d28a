"""The legacy library in MSBuild projects, in `#pragma comment`, and in other languages."""

import re
from collections.abc import Iterator

from codemods.model.change import Finding
from codemods.model.languages import GENERATED
from codemods.model.source import Source
from codemods.syntax import xml
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.includes import delete_directives, includes_of
from codemods.syntax.cpp.lexer import code_of, directives_of
from codemods.syntax.lists import remove_word

from ._link import INTEROP_REMEDY, LOAD_REMEDY, UNIX_LIBRARY, WINDOWS_LIBRARY, Link
from ._toolkit import is_v3
from ._usage import API_FUNCTION, key_of, template_include

# What comes before a name in a list of libraries: a key or a call, and perhaps other names.
_LIBRARY_LIST = (
    r"(?i)(?:links?|libs?|librar(?:y|ies))"
    r"""(?:["']?[ \t]*\+?[:=][ \t\w,]*|["'\s+:=(\[{,]+(?:[\w.+-]+["'][\s,]+["'])*(?<=["'])"""
    r"""|"[^>]*>(?:\s*<listOptionValue[^>]*>)*\s*<listOptionValue[^>]*)\Z"""
)


def msbuild_links(source: Source) -> Iterator[Link]:
    code = source.derive(xml.code_of)
    for library in re.finditer(rf"{WINDOWS_LIBRARY}(?<=\.lib)|nvToolsExt\$\(\w+\)_1\.lib", code):
        element = xml.element_at(source, library.start())
        if re.search("Command|Copy|Message|None|Content", element):
            continue
        start = max(code.rfind(mark, 0, library.start()) for mark in ';>"\n') + 1
        start += len(code[start : library.start()]) - len(code[start : library.start()].lstrip())
        # Spaces separate libraries and options too, but may also be part of a path.
        if earlier := re.match(
            r"(?i)(?:.*\.lib|.*[/-]\w\S*(?=\s+[^\\/]*$)|%\(\w+\))\s+", code[start : library.start()]
        ):
            start += earlier.end()
        link = Link(source.place(library.start()), is_windows=True)
        if (
            code[start - 1] == '"'
            and code[start - 2] != "="
            and code.startswith('"', library.end())
        ):
            yield link._replace(edits=(remove_word(source, code, start - 1, library.end() + 1),))
        elif code[start - 1] == '"':
            yield link._replace(problem="CUDA 12.9 removed this library; remove this item")
        else:
            yield link._replace(edits=(remove_word(source, code, start, library.end()),))


def pragma_links(source: Source) -> Iterator[Link]:
    if "comment" not in source.text:
        return
    pragmas = [
        directive
        for directive in source.derive(directives_of)
        if directive.keyword == "pragma"
        and re.match(
            r'(?i)\s*comment\s*\(\s*lib\s*,\s*"[^"]*nvtoolsext',
            source.text[directive.argument : directive.end],
        )
    ]
    excludes = source.derive(conditionals_of).excludes
    v3 = [include.start for include in includes_of(source) if is_v3(include.path)]
    if pragmas:
        yield Link(
            source.place(pragmas[0].start),
            tuple(delete_directives(source, pragmas)),
            is_windows=True,
            is_fallback=any(excludes(pragmas[0].start, start) for start in v3),
        )


def loads(source: Source) -> Iterator[Finding]:
    """Where C++ opens the library at run time, or else keeps its name for that."""
    text, opens = source.text, r"\b(?:dlopen|LoadLibrary\w*)\s*\("
    if "nvtx3" in text:
        return
    places = [
        m.start() for m in re.finditer(rf'{opens}[^;"]{{0,40}}"[^"\n]{{0,300}}nvToolsExt', text)
    ]
    if not places and re.search(f'{opens}|"{API_FUNCTION}', text):
        name = r'"(?:[^"\n]{0,300}/)?(?:libnvToolsExt\.so[.\d]*|nvToolsExt\d+_1\.dll)"'
        places = [m.start() for m in re.finditer(name, text)]
    yield from (source.finding(p, LOAD_REMEDY) for p in places if source.derive(code_of)[p] != " ")


def foreign_links(source: Source) -> Iterator[Finding]:
    naming = (
        r"(?m)^(?![ \t]*(?:!|//[^#\n]*$|#\s(?!distutils)))[^\n]*?"
        r"""(?:["':=]|-l|#include <|libraries[\w =,]* )(?:lib)?(nvToolsExt)"""
    )
    if "nvtx3" not in source.text and (match := re.search(naming, source.text)):
        message = f"CUDA 12.9 removed the legacy NVTX that this names; {INTEROP_REMEDY}"
        if re.match(r"\w*\.h\b", source.text[match.end() : match.end() + 12]):
            message = "CUDA 12.9 removed this header; include it from nvtx3/, and run again"
        yield source.finding(match.start(1), message)


def other_build_links(source: Source) -> Iterator[Finding]:
    text = source.text
    if GENERATED in text[:1024]:
        if "nvtx3" not in text and (flag := re.search(UNIX_LIBRARY, text)):
            message = "this generated script links the library that CUDA 12.9 removed; "
            yield source.finding(flag.start(), message + "run autoconf once its input is migrated")
        return
    if include := template_include(source):
        message = "CUDA 12.9 removed this header; include it from nvtx3/, and run again"
        yield source.finding(include.start(1), message, [key_of(source.path)])
    linking = (
        rf"(?:{UNIX_LIBRARY}|{WINDOWS_LIBRARY}(?<=\.lib))\b"
        r"""|(?<![^\s"'=,])(?P<name>nvToolsExt(?:64_1)?)(?![^\s"',])"""
    )
    for match in re.finditer(linking, text):
        start = match.start()
        before = text[max(source.line_start(start), start - 2000) : start]
        if re.search(r"(?i)#|^\s*(?:rem\b|::|--\s|//)|\b(?:x?copy|cp|test|exist)\b", before):
            continue
        if not match["name"] or re.search(_LIBRARY_LIST, text[max(0, start - 1000) : start]):
            message = "CUDA 12.9 removed this library; link dl in its place, or nothing on Windows"
            yield source.finding(start, message)
