"""Respells the Python syntax that LibCST misreads, so that it finds the same names and strings.

Each new spelling is as long as the old one, so offsets hold for the original file.
"""

import re
from collections.abc import Iterator

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import imports_of
from codemods.syntax.python_outline import code_of

_TEMPLATE_PREFIX = regex(r"""(?i)\b(?:tr?|rt)(?=")""")
_BRACKET_OR_LOOP = regex(r"\{\s*\*\*|[\[({})\]]|\bfor\b")


def for_libcst(source: Source) -> str:
    # With ASCII in place of every other byte, no encoding matters and columns are offsets.
    text = re.sub(r"[\x80-\xff]", "x", source.text)
    code = source.derive(code_of)
    pieces, position = [], 0
    for start, new in sorted([*_templates(code), *_lazy_imports(source), *_unpackings(code)]):
        pieces += [text[position:start], new]
        position = start + len(new)
    return "".join([*pieces, text[position:]])


def _templates(code: str) -> Iterator[tuple[int, str]]:
    """LibCST cannot join template strings. They have the syntax of f-strings, which it can."""
    for prefix in _TEMPLATE_PREFIX.finditer(code):
        yield prefix.start(), re.sub("[tT]", "f", prefix[0])


def _lazy_imports(source: Source) -> Iterator[tuple[int, str]]:
    """LibCST's scope analysis does not see that a lazy import binds names."""
    for each in (each for each in source.derive(imports_of) if each.is_lazy):
        keyword = "import" if each.module is None else "from"
        end = source.derive(code_of).index(keyword, each.start) + len(keyword)
        yield each.start, keyword.ljust(end - each.start)


def _unpackings(code: str) -> Iterator[tuple[int, str]]:
    """LibCST gives `{**a for a in b}` no scope of its own, as it does `{*a for a in b}`."""
    brackets: list[re.Match[str]] = []
    for token in _BRACKET_OR_LOOP.finditer(code) if "**" in code else ():
        if token[0] in ")]}":
            del brackets[-1:]
        elif token[0] != "for":
            brackets.append(token)
        elif brackets and brackets[-1][0].endswith("**"):
            yield brackets[-1].end() - 1, " "
            brackets[-1] = token  # A second loop of the comprehension must not respell it again.
