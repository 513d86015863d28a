"""A build file without its comments, whatever its language."""

from codemods.model.languages import CMAKE, MSBUILD, WORD_LANGUAGES
from codemods.model.source import Source
from codemods.syntax import cmake, shell, xml


def build_code_of(source: Source) -> str:
    if source.language == CMAKE:
        return source.derive(cmake.code_of)
    if source.language == MSBUILD:
        return source.derive(xml.code_of)
    if source.language in WORD_LANGUAGES:
        return source.derive(shell.code_of)
    return shell.blank_comments(source.text, "meson")  # whose comments and quotes are Python's
