"""The `nvtx-migrate: ignore` comments."""

import re
from bisect import bisect_right

from codemods.model import languages
from codemods.model.change import Edit
from codemods.model.source import Source
from codemods.rules import family_of
lazy from codemods.syntax.comments import build_code_of
lazy from codemods.syntax.cpp.lexer import code_of

_MARKER = r"nvtx-migrate:[ \t]*ignore(-file)?(?![\w-])(?:\[([^\]\n]*)\])?"
_EVERY_LINE = 0
_LEXED = (languages.CPP, *languages.BUILD_LANGUAGES)
_OPENER = r"#|//|/\*|\bdnl\b|<!--|!|--|::|@?(?i:\brem\b)"


def _code_of(source: Source) -> str:
    if source.language == languages.CPP:
        return source.derive(code_of)
    return source.derive(build_code_of)


def _is_in_comment(source: Source, offset: int) -> bool:
    before = source.text[source.line_start(offset) : offset]
    if source.language not in _LEXED:
        return bool(re.search(_OPENER, re.sub(r"\"[^\"]*(?:\"|$)|'[^']*'", "", before)))
    if source.language in languages.PYTHON_LANGUAGES and re.search(r"(?://|/\*)\s*$", before):
        return True  # in the C++ that a string holds
    code = source.derive(_code_of)
    # A C++ literal is blanked too, but keeps its quotes.
    is_literal = source.language == languages.CPP and code.count('"', 0, offset) % 2
    return code[offset] == " " and not is_literal


def _stands_alone(source: Source, offset: int) -> bool:
    """Whether the comment has no code before it on its line."""
    start = source.line_start(offset)
    if source.language in _LEXED:
        before = source.derive(_code_of)[start:offset]
    else:
        before = re.split(_OPENER, source.text[start:offset])[0]
    # The quote and the slashes are those of C++ in a Python string.
    return bool(re.fullmatch(r"""\s*(?:[fr]?["']+\s*)?(?:/[/*]\s*)?""", before))


class Suppressions:
    """A comment covers its own line. If it stands alone, it covers the next line too."""

    def __init__(self, source: Source) -> None:
        self.names: dict[int, list[str]] = {}  # by line; "" stands for every rule
        self._line_starts: list[int] = []
        for match in re.finditer(_MARKER, source.text) if "nvtx-migrate" in source.text else ():
            if not _is_in_comment(source, match.start()):
                continue
            line = source.place(match.start()).line
            is_alone = _stands_alone(source, match.start())
            names = [name.strip() for name in (match[2] or "").split(",")]
            for each in [_EVERY_LINE] if match[1] else [line, line + 1][: 1 + is_alone]:
                self.names.setdefault(each, []).extend(names)
        if self.names:
            self._line_starts = [end.end() for end in re.finditer(rb"\r\n?|\n", source.data)]

    def covers(self, line: int, rule: str) -> bool:
        names = self.names.get(_EVERY_LINE, []) + self.names.get(line, [])
        return any(name in ("", rule, family_of(rule)) for name in names)

    def covers_edit(self, edit: Edit, rule: str) -> bool:
        if not self.names or edit.start == edit.end:
            return self.covers(_EVERY_LINE, rule)
        first, last = (bisect_right(self._line_starts, at) + 1 for at in (edit.start, edit.end - 1))
        return any(self.covers(line, rule) for line in range(first, last + 1))
