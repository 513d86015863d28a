"""Reads and edits shell scripts and autoconf's input."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from codemods.build.commands import CommandReader
from codemods.build.flags import option_start
from codemods.build.model import (
    Condition,
    LazyStatements,
    Rewrites,
    Role,
    Statement,
    Word,
    reference,
)
from codemods.model.change import Edit
from codemods.model.languages import AUTOCONF, MESON
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import m4, shell
from codemods.syntax.lists import remove_word

# A quote or a parenthesis that stays open for longer than this is taken for a stray one.
_MAX_JOINED_LINES = 200
_MACRO_ROLES = [
    (r"AC_CHECK_LIB:[04]|AC_SEARCH_LIBS:[14]|AC_CHECK_HEADERS?(?:_ONCE)?:0", Role.PROBED),
    (r"AC_LANG_\w+:\d|AC_TRY_\w+:[01]|AC_CHECK_FILES?:0", Role.PROBED),
    (r"AC_MSG_\w+:\d|A[CS]_HELP_STRING:\d|AC_DEFINE\w*:2|AC_ARG_\w+:[01]", Role.PRINTED),
    (r"PKG_\w+:1", Role.PACKAGE),
    (r"AC_DEFINE\w*:0", Role.DEFINITION),
]
_CASE = regex(r"(?m)^[ \t]*case\b")
_CASE_ARM = regex(r"\s*[^\s(=]+\)(?!\w)")
_COMPILES = regex(r"\s-[ocl]|\.(?i:c|cc|cpp|cxx|cu|f\d*|o|a)\b|cc\b|\+\+|fort|CC|CXX|FC")
_CONTINUES_A_COMMAND = regex(r"\s*(?:then|else|elif|do|done|fi|esac|[})\]]|[^\s(=]+\))(?!\w)")


def statements_of(source: Source) -> Sequence[Statement]:
    """A statement is a line, with those that a quote, an array or an operator joins to it."""
    code = source.derive(shell.code_of)
    lines = [*source.derive(shell.line_starts), len(code) + 1]
    starts, index = [0], 0
    while index < len(lines) - 1:
        index = _last_line(code, lines, index) + 1
        starts.append(lines[index])
    return LazyStatements(
        len(starts) - 1, lambda index: ShellStatement(source, starts[index], starts[index + 1] - 1)
    )


def _last_line(code: str, lines: list[int], first: int) -> int:
    """`lines` has the start of each line, and the end of the last."""
    line = code[lines[first] : lines[first + 1]].rstrip()
    if line.endswith(("&&", "|")):
        closer = r"[^&|\s]\s*$"
    elif "=" in line and line.count('"') % 2:
        closer = '"'
    elif "=(" in line and line.count("(") > line.count(")"):
        closer = r"\)\s*$"
    else:
        return first
    later = range(first + 1, min(first + _MAX_JOINED_LINES, len(lines) - 1))
    return next((i for i in later if re.search(closer, code[lines[i] : lines[i + 1]])), first)


def block_conditions(source: Source, offset: int) -> Iterator[Condition]:
    """The conditionals around an offset of a script, a Makefile or a meson.build."""
    for block in shell.blocks_around(source, offset):
        taken = [branch for branch in block.branches if branch.start <= offset]
        if not taken or offset < taken[-1].test[1]:
            continue
        later = block.branches[len(taken) :]
        body = (taken[-1].test[1], later[0].start if later else block.end)
        for branch in taken:
            test, is_plain = _test_of(source, branch)
            if test:
                holds = (branch is taken[-1]) == is_plain
                yield Condition(source, test, holds, branch.test, body, (block.start, block.end))


def _test_of(source: Source, branch: shell.Branch) -> tuple[str, bool]:
    """The test as an expression, and whether the branch is taken when it is true."""
    text = source.derive(shell.code_of)[slice(*branch.test)].strip()
    is_plain = not branch.keyword.startswith("ifn")
    if branch.keyword.endswith("eq"):
        one_side = re.fullmatch(
            r"""\((?:\s*(?:""|''|)\s*,(.*)|(.*),\s*(?:""|''|)\s*)\)""", text, re.S
        )
        if one_side:  # Being equal to nothing is being false.
            return one_side[1] or one_side[2] or "", not is_plain
        is_off = re.search(r",\s*(?i:0|no|off|false)\)$", text) and "shell" not in text
        return f"equal{text}", is_plain != bool(is_off)
    if source.language != MESON:
        text = re.sub(r"(?:\btest|\[+)\s+(?=[-!\"$x])|\s\]+", "", text)
    return text, is_plain


class LineStatement(Statement):
    """What the shell and Make have in common: words that spaces separate."""

    def read_conditions(self) -> Iterable[Condition]:
        code = self.source.derive(shell.code_of)
        keyword = re.compile(r"\s*(?:(?:else|then)\b|[^\s(=]+\))?\s*").match(code, self.start)
        return block_conditions(self.source, min(keyword.end() if keyword else 0, self.end))

    def with_prose(self, words: list[Word]) -> Iterator[Word]:
        """A message may be put together from words that look like flags."""
        for word in words:
            is_spoken = word.command in ("echo", "printf") and word.role is Role.ARGUMENT
            is_prose = is_spoken and shell.is_prose(self.source, word.start)
            yield word._replace(role=Role.PRINTED) if is_prose else word

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        return [self._replace(word, list(texts)) for word, texts in rewrites.items()]

    def _replace(self, word: Word, texts: list[str]) -> Edit:
        code, start, end = self.source.derive(shell.code_of), word.start, word.end
        before = code[max(start - 2, 0) : start]
        is_quoted = before[-1:] in ("'", '"') and code[end : end + 1] == before[-1]
        is_argument = is_quoted and before[:-1] != "="
        if texts:
            joiner = f"{before[-1]} {before[-1]}" if is_argument else " "
            is_bare_value = len(texts) > 1 and before.endswith("=") and type(self) is ShellStatement
            text = joiner.join(texts)
            return self.source.edit(start, end, f'"{text}"' if is_bare_value else text)
        start, end = min(option_start(word), start - is_argument), end + is_argument
        is_continued = "\\\n" in code[self.start : self.end] or "\n" not in code[self.start : start]
        return remove_word(self.source, code, start, end, continued=is_continued)


class ShellStatement(LineStatement):
    @cached_property
    def overwrites(self) -> str:  # type: ignore[override]
        line = self.source.text[self.start : self.end]
        name = re.match(r"(\w+)=", line)
        return name[1] if name and not re.search(rf"\$\{{?{name[1]}\b", line) else ""

    def read_words(self) -> Iterable[Word]:
        reader = CommandReader(self)
        reader.read_commands(self.start, self.end)
        words = self.with_prose(reader.words)
        return map(self._in_macro, words) if self.source.language == AUTOCONF else words

    def may_concern_target(self) -> bool:
        code = self.source.derive(shell.code_of)
        return self.source.language != AUTOCONF and bool(
            _COMPILES.search(code, self.start, self.end)
        )

    def _in_macro(self, word: Word) -> Word:
        if not (position := m4.position_at(self.source, word.start)):
            return word._replace(target="")
        name, argument = position.call.name, f"{position.call.name}:{position.argument}"
        if argument == "AC_SUBST:1":
            variable = self.source.text[slice(*position.call.arguments[0])].strip("[] \t\n")
            return word._replace(role=Role.STORED, variable=variable, target="")
        role = next((role for sign, role in _MACRO_ROLES if re.fullmatch(sign, argument)), None)
        return word._replace(role=role, command=name, variable="", target="") if role else word

    def is_emptied_by(self, words: Iterable[Word]) -> bool:
        """The shell allows no empty block, so a line goes only if its block has another."""
        rest = [word for word in self.words if word not in set(words)]
        if not rest or any(word.text != reference(word.variable) for word in rest):
            return False
        code = self.source.derive(shell.code_of)
        opens = re.search(
            r"(?:\b(?:then|else|do)|[{\[(])\s*\Z", code[max(0, self.start - 500) : self.start]
        )
        return (
            not (opens and _CONTINUES_A_COMMAND.match(code, self.end))
            and ";" not in code[self.start : self.end]
            and code[self.start : self.end].strip().startswith(rest[0].variable)
        )

    def delete_with(self, others: Sequence[Statement]) -> list[Edit]:
        return [self.source.delete_lines(each.start, each.end) for each in (self, *others)]

    def insert_above(self, lines: str) -> Edit | None:
        source, code = self.source, self.source.derive(shell.code_of)
        start = self.start
        if _CASE_ARM.match(code, start):  # Nothing may stand between the arms.
            head = max((each.start() for each in _CASE.finditer(code, 0, start)), default=start)
            start = start if "esac" in code[head:start] else head
        if _CONTINUES_A_COMMAND.match(code, start) or shell.is_in_here_document(source, start):
            return None
        indent = source.indent_at(start)
        return source.insert(start, "".join(f"{indent}{x}\n" for x in lines.split("\n")))
