"""Reads shell commands, in scripts and in Make's recipes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from codemods.build.flags import with_options_joined
from codemods.build.model import COMPUTED, Condition, Role, Statement, Word, reference
from codemods.build.scanner import Piece, Scanner, closing
from codemods.model.languages import AUTOCONF
from codemods.model.limits import MAX_EXPANSION_NESTING, check_nesting
from codemods.model.regex import regex
from codemods.syntax import shell

_PRELUDE = regex(
    r"[@+-]*(?:if|elif|while|then|else|do|!|\{|time|sudo|env|export|local|declare|readonly|-[arx]|)"
)
_ASSIGNMENT = regex(r"([A-Za-z_]\w*)\+?=")
_ROLES = {
    Role.COPIED: r"cp|x?copy|ln|mv|rsync",
    Role.PACKAGED: r"install\w*|tar|zip|patchelf|auditwheel|strip|chmod|apt\S*|yum|dnf|conda|pip3?",
    Role.FILTERED: r"rm|del|sed|awk|perl",
    Role.MATCHED: r"[ef]?grep|case|findstr",
    Role.TESTED: r"test|\[\[?|ls|find|stat|readlink",
    Role.PACKAGE: r"pkg[-_]?config",
    Role.NAME: r"source|\.|cd|mkdir",
}
_ECHO = ("echo", "printf")


@lru_cache(maxsize=8192)
def role_of_command(name: str) -> Role:
    """`name` may be a path, or a variable such as `$(CP)`."""
    plain = re.sub(r".*/|[\x01\x02]|^[@+-]+", "", name).lower()
    return next((r for r, names in _ROLES.items() if re.fullmatch(names, plain)), Role.ARGUMENT)


class CommandReader(Scanner):
    """Collects the words of one statement, with those of the expansions inside it."""

    def __init__(self, statement: Statement, target: str = "") -> None:
        source = statement.source
        super().__init__(source.derive(shell.code_of), source.language == AUTOCONF)
        self.words: list[Word] = []
        # Each word starts as a copy of this one, which holds what the surroundings say.
        self.template = Word(statement, 0, 0, "", Role.ARGUMENT, target=target, is_in_line=True)
        self._depth = 0

    def add(self, pieces: list[Piece], template: Word) -> None:
        words = (template.at(p.start, p.end, p.text) for p in pieces)
        self.words += with_options_joined(words)

    def read_list(self, start: int, end: int, template: Word) -> None:
        self.add([p for p in self.nested(start, end) if not p.is_operator], template)

    def nested(self, start: int, end: int) -> list[Piece]:
        self._depth += 1
        check_nesting(self._depth, start, MAX_EXPANSION_NESTING)
        pieces = list(self.pieces(start, end))
        self._depth -= 1
        return pieces

    def read_commands(self, start: int, end: int, output: str = "") -> None:
        """`output` is the variable that receives what the commands print."""
        conditions: list[Condition] = []
        is_test = bool(output)
        for pieces, operator in _split(self.nested(start, end)):
            is_test |= pieces[0].text in ("if", "elif", "while")
            is_test &= pieces[0].text not in ("then", "do")
            span = (pieces[0].start, pieces[-1].end)
            own = tuple(each._replace(body=span) for each in conditions)
            self._read_command(pieces, self.template._replace(conditions=own), is_test, output)
            if operator not in ("&&", "||") or (
                conditions and conditions[-1].holds != (operator == "&&")
            ):
                conditions = []
            elif self.words and self.words[-1].role in (Role.TESTED, Role.MATCHED, Role.PROBED):
                test = re.sub(r"^(?:test|\[+)\s+", "", self.code[slice(*span)])
                source = self.template.source
                conditions.append(
                    Condition(source, test, operator == "&&", span, block=(start, end))
                )

    def _read_command(self, pieces: list[Piece], word: Word, is_test: bool, output: str) -> None:
        while pieces and _PRELUDE.fullmatch(pieces[0].text):
            pieces = pieces[1:]
        while pieces and (assignment := _ASSIGNMENT.match(self.code, pieces[0].start)):
            pieces = self._read_assignment(assignment, pieces, word)
        if not pieces:
            return
        name, texts = pieces[0].text.lstrip("@+-"), [piece.text for piece in pieces]
        word = word._replace(command=name, role=role_of_command(name))
        if name == "for":
            word = word._replace(role=Role.STORED, variable="".join(texts[1:2]))
            pieces = pieces[3:]
        elif name in _ECHO and output:
            word = word._replace(role=Role.STORED, variable=output)
            pieces = pieces[1:]
        elif word.role is Role.ARGUMENT and name not in _ECHO:
            made = texts[texts.index("-o") + 1] if "-o" in texts[:-1] else f"@{pieces[0].start}"
            is_silenced = made == "/dev/null" or "2>/dev/null" in "".join(texts)
            is_trial = is_test or is_silenced or "conftest" in made
            role = Role.PROBED if is_trial else Role.ARGUMENT
            word = word._replace(role=role, target=word.target or made)
        self.add(pieces, word)

    def _read_assignment(self, name: re.Match[str], pieces: list[Piece], word: Word) -> list[Piece]:
        """Returns the pieces that follow the value."""
        count = next((i for i, p in enumerate(pieces) if i and p.starts_word), len(pieces))
        first, *rest = pieces[:count]
        text = first.text.partition("=")[2]
        start, end = self._without_outer_quotes(name.end(), max(first.end, name.end()))
        value = [Piece(start, end, text)] if text else []
        self.add(value + rest, word._replace(role=Role.STORED, variable=name[1], target=""))
        return pieces[count:]

    def expansion(self, start: int, end: int) -> tuple[str, int]:
        code, output = self.code, f"@{start}"
        if code[start] == "`" or code.startswith("$(", start):
            is_tick = code[start] == "`"
            close = code.find("`", start + 1, end) if is_tick else closing(code, start + 1, end)
            close = end if close < 0 else close
            self.read_commands(start + (1 if is_tick else 2), close, output)
            is_echoed = any(word.variable == output for word in self.words)
            return reference(output) if is_echoed else COMPUTED, min(close + 1, end)
        if code.startswith("${", start):
            return self._parameter(start, closing(code, start + 1, end))
        name = re.compile(r"\$([A-Za-z_]\w*|[\d@*])").match(code, start, end)
        return (reference(name[1]), name.end()) if name else ("$", start + 1)

    def _parameter(self, start: int, close: int) -> tuple[str, int]:
        """`${name}`, perhaps with a default or an alternative value."""
        match = re.compile(r"(\w*)(:?[-+=])?").match(self.code, start + 2, close)
        assert match
        if not match[2]:
            prefix = self.code[match.end() : close].partition("/#/")[2]
            return prefix + reference(match[1]), close + 1
        word = self.template._replace(role=Role.STORED, variable=f"@{start}", is_positional=True)
        self.read_list(match.end(), close, word)
        if "+" not in match[2]:
            self.add([Piece(*match.span(1), reference(match[1]))], word)
        return reference(word.variable), close + 1


def _split(pieces: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """Each simple command, with the operator that ends it. An array is one word."""
    command: list[Piece] = []
    is_array = False
    for piece in [*pieces, Piece(0, 0, ")", is_operator=True)]:
        if not piece.is_operator:
            command.append(piece._replace(starts_word=False) if is_array else piece)
        elif piece.text == "(" and command and command[-1].text.endswith("="):
            is_array = True
        elif command and (not is_array or piece.text == ")"):
            yield command, piece.text
            command, is_array = [], False
