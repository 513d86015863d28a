"""Reads and edits command lines and lists of libraries in text of any other syntax."""

import re
from collections.abc import Iterable, Iterator

from codemods.build.cmake_commands import with_references
from codemods.build.commands import role_of_command
from codemods.build.flags import with_options_joined
from codemods.build.model import Condition, Rewrites, Role, Statement, Word
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.comments import text_code_of
from codemods.syntax.lists import remove_element, remove_word

_WORD = regex(r"(?:\$\{\w+\}|\$\(\w+\)|\\(?![n\"])|[^\s\"'`,;()\[\]{}<>\\])+")
# What comes before a name in a list of libraries: a key or a call, and perhaps other names.
_LIBRARY_LIST = (
    r"(?i)(?:links?|libs?|librar(?:y|ies))"
    r"""(?:["']?[ \t]*\+?[:=][ \t\w,]*|["'\s+:=(\[{,]+(?:[\w.+-]+["'][\s,]+["'])*(?<=["'])"""
    r"""|"[^>]*>(?:\s*<listOptionValue[^>]*>)*\s*<listOptionValue[^>]*)\Z"""
)
_PROBES = r"(?:have|find)_(?:library|header)\W+\Z"


def statements_of(source: Source) -> list[Statement]:
    starts = source.derive(shell.line_starts)
    ends = [*starts[1:], len(source.text) + 1]
    return [TextStatement(source, a, b - 1) for a, b in zip(starts, ends, strict=True)]


class TextStatement(Statement):
    def read_conditions(self) -> Iterator[Condition]:
        if self.source.path.lower().endswith((".bat", ".cmd", ".ps1")):
            yield Condition(self.source, "Windows")

    def read_words(self) -> Iterable[Word]:
        return with_options_joined(self._words())

    def _words(self) -> Iterator[Word]:
        code, role = self.source.derive(text_code_of), Role.ARGUMENT
        preset = re.compile(r'\s*"(\w+)"\s*:').match(code, self.start, self.end)
        is_preset = preset and self.source.path.endswith("Presets.json")
        for piece in _WORD.finditer(code, self.start, self.end):
            if piece[0] in ("&&", "||", "|"):
                role = Role.ARGUMENT
            elif piece[0].isalpha() and role is Role.ARGUMENT:
                role = _role_after(piece[0])
            text = with_references(piece[0])
            word = Word(self, *piece.span(), text, role, is_in_line=True)
            if preset and is_preset and piece.start() > preset.end() and "FLAGS" not in preset[1]:
                yield word._replace(role=Role.STORED, variable=preset[1], is_in_line=False)
            else:
                yield self._in_list(word) if role is Role.ARGUMENT and text[0] != "-" else word

    def _in_list(self, word: Word) -> Word:
        """A bare name is a library only where a key or a call before it says so."""
        before = self.source.text[max(0, word.start - 1000) : word.start]
        if re.search(_PROBES, before[-40:]):
            return word._replace(role=Role.PROBED)
        keyed = re.match(r"(?i).*(?:lib|libraries)=(?:\w+=)?", word.text)
        if keyed or ("li" in before.lower() and re.search(_LIBRARY_LIST, before)):
            skipped = keyed.end() if keyed else 0
            word = word._replace(start=word.start + skipped, text=word.text[skipped:])
            return word._replace(role=Role.LIBRARY, is_in_line=False)
        return word

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        source, code, edits = self.source, self.source.derive(text_code_of), []
        for word, texts in rewrites.items():
            quote = code[word.start - 1 : word.start]
            is_whole = quote in ("'", '"') and code[word.end : word.end + 1] == quote
            is_element = is_whole and code[: word.start - 1].rstrip()[-1:] in ("[", "{", ",")
            if texts:
                joiner = f"{quote}, {quote}" if is_element else " "
                edits.append(source.edit(word.start, word.end, joiner.join(texts)))
            elif is_element:
                edits.append(remove_element(source, word.start - 1, word.end + 1))
            elif is_whole or quote == "=":
                return None
            else:
                edits.append(remove_word(source, code, word.start, word.end, continued=True))
        return edits


def _role_after(word: str) -> Role:
    """What a command of that name does with the rest of its line."""
    role = role_of_command(word)
    if role is Role.COPIED:
        return Role.PACKAGED
    return role if role in (Role.FILTERED, Role.MATCHED) else Role.ARGUMENT
