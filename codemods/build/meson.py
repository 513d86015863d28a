"""Reads and edits Meson."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from codemods.build.conditions import language_condition
from codemods.build.flags import with_options_joined
from codemods.build.model import Condition, Rewrites, Role, Statement, Word, reference
from codemods.build.shell import block_conditions
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.lists import remove_element, remove_word

_STRING = r"'''.*?'''|'(?:[^'\\\n]|\\.)*'"
_TOKEN = regex(
    rf"get_option\(\s*'(?P<option>\w+)'\s*\)|(?P<string>{_STRING})|(?P<call>\w+)\s*\("
    r"|(?P<keyword>\w+)\s*:|(?P<name>[A-Za-z_]\w*)(?P<found>\.found\(\))?|[()\[\]{},]",
    re.S,
)
_HEAD = regex(r"\s*(?:(\w+)\s*(\+?)=(?!=)|foreach\s+(\w+)[\w\s,]*:|(if|elif)\b)")
_FOLDER = regex(r"\b(?:(join_paths\()(?:[\w'/.-]+,\s*)+|\w+\s*[/+]\s*(?:'[^']*'\s*[/+]\s*)*)\Z")
_MAKERS = r"executable|(?:static_|shared_|both_)?librar(?:y|ies)|shared_module|extension_module"
# By the call, and the keyword if there is one. Other calls pass their arguments on.
_ROLES = [
    (r"find_library:", Role.SEARCHED),
    (r"find_library:dirs", Role.LINK_PATH),
    (r"find_library:has_headers", Role.PROBED),
    (r"(?:has_\w+|check_header|links|compiles|run|run_command):(?!required).*", Role.PROBED),
    (r"(?:message|warning|error|summary|assert):.*|option:description", Role.PRINTED),
    (r"dependency:", Role.PACKAGE),
    (r"dependency:modules", Role.COMPONENT),
    (r"contains:", Role.MATCHED),
    (r"install_\w+:.*", Role.PACKAGED),
    (rf"(?:{_MAKERS}):(?:sources|objects)?", Role.SOURCE),
    (rf"(?:{_MAKERS}):(?:dependencies|link_with|link_whole)", Role.LIBRARY),
    (rf"(?:{_MAKERS}):include_directories", Role.INCLUDE_PATH),
    (rf"(?:{_MAKERS}):\w+_args|add_\w+_arguments:|\w+:(?:command|\w+_options)", Role.ARGUMENT),
    (rf"(?:{_MAKERS}|find_library|dependency|project):.*|subdir:|get_compiler:", Role.NAME),
]
_LANGUAGES = {"c_args": "C", "cpp_args": "CXX", "cuda_args": "CUDA", "fortran_args": "Fortran"}


def statements_of(source: Source) -> list[Statement]:
    statements: list[Statement] = []
    code, start, depth = source.derive(shell.code_of), 0, 0
    for mark in re.finditer(rf"{_STRING}|[()\[\]{{}}]|(?<!\\)\n|\Z", code, re.S):
        depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
        if not mark[0] or (mark[0] == "\n" and depth <= 0):
            statements.append(MesonStatement(source, start, mark.start()))
            start, depth = mark.end(), 0
    return statements


class _Frame:
    """An open bracket, with the call that it belongs to."""

    def __init__(self, call: str) -> None:
        self.call = call
        self.keyword = ""


class MesonStatement(Statement):
    @cached_property
    def _head(self) -> re.Match[str] | None:
        return _HEAD.match(self.source.derive(shell.code_of), self.start, self.end)

    @cached_property
    def overwrites(self) -> str:  # type: ignore[override]
        head = self._head
        return (head[1] or head[3] or "") if head and not head[2] else ""

    def read_conditions(self) -> Iterable[Condition]:
        return block_conditions(self.source, self.start)

    def read_words(self) -> Iterable[Word]:
        return with_options_joined(self._words())

    def _words(self) -> Iterator[Word]:
        code, head = self.source.derive(shell.code_of), self._head
        variable = (head[1] or head[3] or "") if head else ""
        if option := re.compile(r"\s*option\(\s*'(\w+)'").match(code, self.start):
            variable = f"{option[1]}#option"
        role = Role.TESTED if head and head[4] else Role.STORED if variable else Role.UNKNOWN
        template = Word(self, 0, 0, "", role, variable)
        frames: list[_Frame] = []
        prefix = option or head
        for token in _TOKEN.finditer(code, prefix.end() if prefix else self.start, self.end):
            if token["call"] and re.fullmatch(_MAKERS, token["call"]):
                template = template._replace(target=variable or f"@{token.start()}")
                yield template._replace(text=template.target, role=Role.TARGET)
            if token["string"] or token["name"] or token["option"]:
                yield from _words_of(token, _in_frames(template, frames))
            else:
                _track(token, frames)

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        found = [self._replace(word, texts) for word, texts in rewrites.items()]
        return None if None in found else [edit for edit in found if edit]

    def _replace(self, word: Word, texts: Sequence[str]) -> Edit | None:
        source, code = self.source, self.source.derive(shell.code_of)
        if not code[word.start - 1] == code[word.end] == "'":
            if texts:
                return source.edit(word.start, word.end, " ".join(texts))
            return remove_word(source, code, word.start, word.end)
        start, end = word.start - 1, word.end + 1
        # A path that stops being one takes along the folder that is joined to it.
        if "." in word.text and (not texts or texts[0].startswith("-")):
            folder = _FOLDER.search(code, self.start, start)
            start, end = folder.start() if folder else start, end + bool(folder and folder[1])
            if code[self.start : start].rstrip().endswith(("/", "+")) or _in_join(code, start):
                return None
        before, after = code[self.start : start].rstrip()[-1:], code[end : self.end].lstrip()[:1]
        quoted = ", ".join(f"'{text}'" for text in texts)
        if before in "[," or (before, after, quoted) == ("(", ",", ""):
            return source.edit(start, end, quoted) if texts else remove_element(source, start, end)
        return source.edit(start, end, quoted if len(texts) == 1 else f"[{quoted}]")

    def insert_above(self, lines: str) -> Edit | None:
        if self.source.path.endswith(("options", "options.txt")):
            return None
        start = self.start
        if self._head and self._head[4] == "elif":
            start = shell.blocks_around(self.source, start)[0].start
        indent = self.source.indent_at(start)
        return self.source.insert(start, "".join(f"{indent}{x}\n" for x in lines.split("\n")))


def _in_join(code: str, offset: int) -> bool:
    return bool(re.search(r"join_paths\([^()]*\Z", code[max(0, offset - 200) : offset]))


def _track(token: re.Match[str], frames: list[_Frame]) -> None:
    if token["call"] or token[0] in "([{":
        frames.append(_Frame(token["call"] or ""))
    elif frames and token[0] in ")]}":
        frames.pop()
    elif frames:
        frames[-1].keyword = token["keyword"] or ""


def _in_frames(word: Word, frames: list[_Frame]) -> Word:
    """The word with the role that the innermost call gives it."""
    for frame in reversed(frames):
        if frame.call == "include_directories":
            word = word._replace(text="-I")
        key = f"{frame.call}:{frame.keyword}"
        if role := next((role for sign, role in _ROLES if re.fullmatch(sign, key)), None):
            language = _LANGUAGES.get(frame.keyword)
            only = (Condition(word.source, language_condition(language)),) if language else ()
            variable = (word.variable or f"@{word.statement.start}") * (role is Role.SEARCHED)
            return word._replace(role=role, command=frame.call, variable=variable, conditions=only)
    return word._replace(target="")


def _words_of(token: re.Match[str], word: Word) -> Iterator[Word]:
    if not token["string"]:
        text = reference(token["name"] or f"{token['option']}#option")
        before = token.string[max(0, token.start() - 40) : token.start()]
        prefix = re.search(r"'(-\w+|lib)'\s*\+\s*$", before)
        word = word._replace(role=Role.TESTED, variable="") if token["found"] else word
        yield word._replace(
            start=token.start(), end=token.end(), text=(prefix[1] if prefix else "") + text
        )
        return
    width = 3 if token[0].startswith("'''") else 1
    for piece in re.compile(r"\S+").finditer(
        token.string, token.start() + width, token.end() - width
    ):
        # The options `c_std=c99` and `werror=true` stand for flags.
        text = re.sub(r"^c_std=", "-std=", piece[0]).replace("werror=true", "-Werror")
        text = text.replace("warning_level=3", "-Wpedantic")
        is_in_line = word.role is Role.ARGUMENT
        yield word._replace(
            start=piece.start(), end=piece.end(), text=word.text + text, is_in_line=is_in_line
        )
