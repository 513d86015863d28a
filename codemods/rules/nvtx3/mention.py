"""Account for the mentions of the legacy NVTX that are neither includes nor links.

Documents, comments, messages, folders and a project's own names need nothing, and `--verbose` lists
them. A string that names the header or the library for some other purpose is reported. So is
legacy code that the project builds from a submodule, an ignored folder or behind a link.

Example:

    plugin.cc:2:38: nvtx3: CUDA 12.9 removed the legacy NVTX, and this use of its name is not
      understood; include nvtx3/nvToolsExt.h and link dl, or link nvtx3interop where a library
      is needed
      | const char* kHeaders[] = {"cuda.h", "nvToolsExt.h"};
"""

import re
from collections.abc import Iterator

from codemods.analysis.nvtx.mentions import Mentions, is_cmake_module, plain_reason
from codemods.analysis.nvtx.names import LEGACY, Form, form_at, is_part_of_nvtx
from codemods.model import languages
from codemods.model.change import Harmless, Place, Result
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.comments import build_code_of, text_code_of
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.lexer import code_of
from codemods.syntax.literals import fragments_with

lazy from ._outside import outside_project

_BY_FORM = {
    Form.OWN: "a name of the project's own",
    Form.FOLDER: "a folder",
    Form.BUNDLED: "a copy of the library that another package brings along",
}


def check(tree: Tree) -> Iterator[Result]:
    mentions = tree.with_submodules.shared(Mentions)

    def explain(source: Source) -> Iterator[Harmless]:
        whole = _reason_for_file(source, mentions)
        for match in LEGACY.finditer(source.text):
            offset = match.start()
            reason = (
                whole or _BY_FORM.get(form_at(source.text, offset)) or _reason_at(source, offset)
            )
            if reason:
                yield Harmless(source.place(offset), reason)

    if mentions.are_plain:
        for mention in (m for file in mentions.build_files for m in mentions.in_build_file(file)):
            yield Harmless(mention.place, plain_reason(mention) or "")
    else:
        yield from outside_project(tree)
    for source in mentions.files:
        if source.language == languages.BINARY:
            yield Harmless(Place(source.path), "a binary file")
        elif mentions.are_plain or not tree.submodule_of(source.path):
            yield from guarded(explain)(source)


def _reason_for_file(source: Source, mentions: Mentions) -> str | None:
    if is_part_of_nvtx(source):
        return "the project's own copy of NVTX"
    if is_cmake_module(source):
        return "a copy of CMake's own module, which does without the library where it is missing"
    if mentions.is_build_file(source):
        return None
    if source.language == languages.TEXT:
        return "a document"
    return (
        "a comment, or a name of the project's own"
        if source.language in languages.PYTHON_LANGUAGES
        else None
    )


def _reason_at(source: Source, offset: int) -> str | None:
    before = source.text[source.line_start(offset) : offset]
    if source.language == languages.CPP:
        return _reason_in_cpp(source, offset)
    if source.language == languages.FORTRAN:
        return "a comment" if "!" in before or before[:1] in "cC*" else _message(source, offset)
    if source.language in languages.PYTHON_LANGUAGES:
        parts = (part for each in fragments_with(source, LEGACY) for part in each.literal.parts)
        return None if any(p.start <= offset < p.end for p in parts) else "a comment or a name"
    is_build = source.language in languages.BUILD_LANGUAGES
    code = source.derive(build_code_of if is_build else text_code_of)
    return "a comment" if code[offset] == " " else None


def _reason_in_cpp(source: Source, offset: int) -> str | None:
    code, start = source.derive(code_of), source.line_start(offset)
    if re.match(r"\s*#\s*(?:error|warning|pragma\s+message)", code[start:offset]):
        return "a message"
    if source.derive(conditionals_of).is_dead(offset):
        return "it is never compiled"
    if code[offset] != " ":
        is_included = re.match(r"\s*#\s*include", code[start:offset])  # A macro adds the rest.
        is_own = form_at(code, offset) is Form.NAME and not is_included
        return _BY_FORM[Form.OWN] if is_own else None
    if not code.count('"', 0, offset) % 2:
        return "a comment"
    is_loaded = re.search("dlopen|LoadLib", code) or re.search(
        "(?i)lib|dll|load", code[start:offset]
    )
    is_label = form_at(source.text, offset) is Form.NAME and not is_loaded
    return "a label" if is_label else _message(source, offset)


def _message(source: Source, offset: int) -> str | None:
    """A string with plain words around the name is for a person to read."""
    line = source.text[source.line_start(offset) : source.line_end(offset)]
    has_words = re.search(
        r"""["' ][A-Za-z]{2,}[,:]? [A-Za-z]{2,}\b""", "".join(re.findall('"[^"]*"?', line))
    )
    return "a message" if has_words else None
