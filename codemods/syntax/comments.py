"""A build file without its comments, whatever its language."""

import re

from codemods.model.languages import CMAKE, MSBUILD, WORD_LANGUAGES
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import cmake, shell, xml

_COMMENT = regex(
    r"(?m)(?:^[ \t]*(?:(?i:@?rem\b)|::|--\s|//|/?\*|!\s|%\s|;)"
    r"|(?<![^\s\"])#(?![\[{]|cgo|include| ?distutils)"
    r"|(?<=\s)//\s).*"
)


def build_code_of(source: Source) -> str:
    if source.language == CMAKE:
        return source.derive(cmake.code_of)
    if source.language == MSBUILD:
        return source.derive(xml.code_of)
    if source.language in WORD_LANGUAGES:
        return source.derive(shell.code_of)
    return shell.blank_comments(source.text, "meson")  # whose comments and quotes are Python's


def text_code_of(source: Source) -> str:
    """Text of any other syntax, with whatever looks like a comment blanked."""
    return _COMMENT.sub(_blank_unless_code, source.text)


def _blank_unless_code(comment: re.Match[str]) -> str:
    is_cgo = re.match(r"\s*//\s*#(?:cgo|include)", comment[0])
    return comment[0] if is_cgo else " " * len(comment[0])
