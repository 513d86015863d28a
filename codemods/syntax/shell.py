"""Comments, lines and conditional blocks of Make, shell, autoconf and Meson."""

import re
from bisect import bisect_right
from typing import NamedTuple

from codemods.model.languages import AUTOCONF, MAKE, MESON, SHELL
from codemods.model.limits import check_nesting
from codemods.model.regex import regex
from codemods.model.source import Source

# Quotes matter only because a `#` inside them starts no comment. One that stays open ends with its
# line, so an apostrophe in a here-document cannot hide the rest of the file.
_QUOTED = r"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|\\."""
_SHELL_COMMENT = r"#(?<![^\s;(\[]#)[^\n]*"
_PATTERNS = {
    SHELL: _SHELL_COMMENT + _QUOTED,
    AUTOCONF: rf"\bdnl\b[^\n]*|{_SHELL_COMMENT}{_QUOTED}",
    MAKE: r"#(?<![${]#)[^\n]*(?:(?<=\\)\n[^\n]*)*" + _QUOTED,
    MESON: r"#[^\n]*|'''.*?(?:'''|\Z)" + _QUOTED,
}
# It starts with what ends the command before, since `re` can skip ahead to those characters.
_BLOCK_WORD = regex(
    r"(?:\n|;|then (?<=\bthen )|do (?<=\bdo ))(?P<indent>[ \t@]{0,200})(?:"
    r"(?P<opener>if|ifn?eq|ifn?def|case)(?![\w=-])|(?P<branch>else|elif)(?![\w=-])"
    r"|(?:endif|fi|esac)(?![\w=-])|(?P<pattern>[^\s()=;]{1,200}(?: ?\| ?[^\s()=;|]{1,80})*\)))"
)
_TEST = regex(r"(?:(?!;\s*then\b|\bthen\b)(?:[^\n\\]|\\.)){0,1024}", re.S)


class Branch(NamedTuple):
    keyword: str  # `if`, `elif`, `else`, one of Make's `ifeq` and its kin, or `)` in a `case`
    start: int
    test: tuple[int, int]


class Block:
    def __init__(self, start: int, is_case: bool) -> None:
        self.start = start
        self.end = 0  # stays 0 if it is never closed
        self.is_case = is_case
        self.branches: list[Branch] = []


def tokens(text: str, language: str) -> list[str]:
    """Plain text at the even indexes. Comments, quotes and escapes at the odd ones."""
    return re.split(f"({_PATTERNS[language]})", text, flags=re.S | re.A)


def code_of(source: Source) -> str:
    return blank_comments(source.text, source.language)


def blank_comments(text: str, language: str) -> str:
    pieces = tokens(text, language)
    pieces[1::2] = [" " * len(piece) if piece[0] in "#d" else piece for piece in pieces[1::2]]
    return "".join(pieces)


def single_quotes_around(
    source: Source, span: tuple[int, int], offset: int
) -> re.Match[str] | None:
    """The single-quoted string of a command that holds the offset. Nothing is expanded in it."""
    pieces = re.compile(r"""\\.|"(?:[^"\\]|\\.)*"|'[^']*'""", re.S)
    found = pieces.finditer(source.derive(code_of), *span)
    return next((p for p in found if p[0][0] == "'" and p.start() < offset < p.end()), None)


def line_starts(source: Source) -> list[int]:
    return [0, *(match.end() for match in re.finditer(r"\n(?<!\\\n)", source.text))]


def logical_line(source: Source, offset: int) -> tuple[int, int]:
    """The span of the line at `offset`, with those that backslashes join to it."""
    starts = source.derive(line_starts)
    index = bisect_right(starts, offset)
    return starts[index - 1], starts[index] - 1 if index < len(starts) else len(source.text)


def _nesting(source: Source) -> list[tuple[int, tuple[Block, ...]]]:
    """Each offset where a block starts or ends, with the blocks that are open from there on."""
    code = source.derive(code_of)
    steps: list[tuple[int, tuple[Block, ...]]] = [(0, ())]
    for word in _BLOCK_WORD.finditer(f"\n{code}"):
        start, end, around = word.start("indent") - 1, word.end() - 1, steps[-1][1]
        if word["opener"]:
            around = (Block(start, word["opener"] == "case"), *around)
            check_nesting(len(around), start)
            steps.append((start, around))
        if not around:
            continue
        if word.lastgroup == "indent":
            around[0].end = end
            steps.append((end, around[1:]))
        elif around[0].is_case and word["pattern"]:
            around[0].branches.append(Branch(")", start, (end - len(word["pattern"]), end - 1)))
        elif not around[0].is_case and not word["pattern"]:
            around[0].branches.append(_branch(code, word["opener"] or word["branch"], start, end))
    return steps


def _branch(code: str, keyword: str, first: int, start: int) -> Branch:
    """The branch begins at `first`, and its test at `start`."""
    if keyword == "else":
        chained = re.compile(r"[ \t]+(ifn?(?:eq|def))\b").match(code, start)
        if not chained:
            return Branch(keyword, first, (start, start))
        keyword, start = chained[1], chained.end()
    test = _TEST.match(code, start)
    return Branch(keyword, first, test.span() if test else (start, start))


def blocks_around(source: Source, offset: int) -> list[Block]:
    """Innermost first."""
    steps = source.derive(_nesting)
    _, around = steps[bisect_right(steps, offset, key=lambda step: step[0]) - 1]
    return [block for block in around if block.end]


def is_prose(source: Source, offset: int) -> bool:
    """Whether the word at `offset` is part of a message for a person."""
    start, end = logical_line(source, offset)
    code = source.derive(code_of)
    command = re.split(r";|&&|\|\|", code[max(start, offset - 1024) : offset])[-1]
    speaks = re.search(
        r"(?:\b(?:echo|printf|AC_MSG_\w+|A[CS]_HELP_STRING)[\s(]"
        r"|(?:^|[({]|\bthen|\belse)[\s@]{0,80}(?:message|error|warning|info)[\s(])(.*)",
        command,
        re.S,
    )
    if not speaks or re.search(r"(?<!\d)>(?!&)|\|\s*(?:ba)?sh\b", code[offset:end]):
        return False
    if speaks[0].startswith("A") and speaks[1].count(")") > speaks[1].count("("):
        return False  # the macro has ended
    return bool(re.search(r"(?<![^\s\"'\[])[A-Za-z]{2,}:?\s", speaks[1] + code[offset:end] + " "))


def _here_documents(source: Source) -> list[tuple[int, int]]:
    pattern = r"""(?ms)<<-?[ \t]*["'\\]?([A-Za-z_]\w*)[^\n]*\n(.*?)(?:^[ \t]*\1$|\Z)"""
    return [document.span(2) for document in re.finditer(pattern, source.text)]


def is_in_here_document(source: Source, offset: int) -> bool:
    return any(start <= offset < end for start, end in source.derive(_here_documents))
