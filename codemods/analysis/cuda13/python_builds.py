"""What a build script in Python says around an architecture or a standard."""

import re

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.comments import build_code_of

HELPER = "cuda_13_or_later"
_IS_AWARE = regex(r"(?i)(?:cuda|nvcc|version|major)[^\n]*[<>=(\"' ]13(?:\.0|0|000)?\b(?![-.])")
_DOCSTRING = regex(r"""(?ms)^[ \t]*r?("{3}|'{3}).*?\1""")
_SPEAKS = regex(r"\b(?:print|warn\w*|raise|assert|help|log\w*|if|elif)\b")


def script_code_of(source: Source) -> str:
    """Without comments and docstrings."""
    return _DOCSTRING.sub(lambda match: " " * len(match[0]), source.derive(build_code_of))


def _is_aware(source: Source) -> bool:
    return bool(_IS_AWARE.search(source.derive(script_code_of)))


def is_exposed_in_python(source: Source, offset: int) -> bool:
    """Python can do anything, so a script that compares a version with 13 is trusted."""
    code = source.derive(script_code_of)
    start = source.line_start(offset)
    line = code[start : source.line_end(offset)]
    is_spoken = _SPEAKS.match(line.lstrip()) or re.search(r"(?:help|description)\s*=", line)
    is_run = re.search(r"^\s*(?:if|elif|assert)\b.*(?:system\(|subprocess\.)", line)
    if source.derive(_is_aware) or (is_spoken and not is_run):
        return False
    is_chosen = re.search(
        rf"{HELPER}\(\) else (?:\[[^\]]*|[^)]*)\Z", code[max(0, start - 2000) : offset]
    )
    return not is_chosen and not any(HELPER in head for head in _heads_above(source, start))


def _heads_above(source: Source, start: int) -> list[str]:
    """The nearest line that is indented less."""
    depth = len(source.indent_at(start))
    while start and depth:
        start = source.line_start(start - 1)
        line = source.text[start : source.line_end(start)]
        if line.strip() and len(source.indent_at(start)) < depth:
            return [line]
    return []
