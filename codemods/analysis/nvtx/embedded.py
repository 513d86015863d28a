"""Finds legacy includes in the C++ that other files hold, such as templates and trial programs."""

import re
from collections.abc import Iterator

from codemods.analysis.toolkit import VERSION_MACRO
from codemods.model import languages
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import m4
from codemods.syntax.comments import build_code_of
from codemods.syntax.shell import is_in_here_document

_INCLUDE = regex(
    r"""(?:(?:#|@%:@)[ \t]*include|__has_include ?\(|extern from)[ \t]*\\*["'<]+"""
    r"""(?=nvToolsExt\w*\.h)"""
)
_EDITS_TEXT = regex(r"\b(?:sed|grep|perl|REPLACE|dnl)\b")
_LEXED = (languages.CMAKE, languages.MAKE, languages.SHELL, languages.AUTOCONF, languages.MESON)


def embedded_includes(source: Source) -> Iterator[int]:
    """The offset of each header's name. Python's strings are read as C++, and are not these."""
    if source.language in languages.PYTHON_LANGUAGES or "nvToolsExt" not in source.text:
        return
    for include in _INCLUDE.finditer(source.text):
        line = source.text[source.line_start(include.start()) : include.start()]
        if not _EDITS_TEXT.search(line) and _is_code(source, include.start()):
            yield include.end()


def has_v3_alternative(source: Source, offset: int) -> bool:
    """Whether the include is a fallback that a test of the toolkit chooses."""
    around = source.text[max(0, offset - 300) : offset + 300]
    return "nvtx3/" in around and bool(re.search(rf"__has_include|{VERSION_MACRO}", around))


def _is_code(source: Source, offset: int) -> bool:
    """To a build's lexer, `#include` starts a comment even where it is part of a program."""
    if source.language not in _LEXED:
        line = source.text[source.line_start(offset) : offset]
        return source.path.endswith(".go") or not re.search(r"#|//|^\s*\*", line)
    if source.language == languages.AUTOCONF and m4.position_at(source, offset):
        return True
    is_blanked = source.derive(build_code_of)[offset] == " "
    return not is_blanked or is_in_here_document(source, offset)
