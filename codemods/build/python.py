"""Reads and edits the string literals of Python and Bazel builds.

Python can do anything, so a literal's role is judged from the names that receive it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from codemods.build.flags import is_spaced_path, with_options_joined
from codemods.build.model import COMPUTED, Condition, Rewrites, Role, Statement, Word
from codemods.build.scanner import closing
from codemods.model.change import Edit
from codemods.model.regex import Regex, regex
from codemods.model.source import Source
from codemods.syntax.comments import build_code_of
from codemods.syntax.lists import remove_element, remove_word
from codemods.syntax.literals import PLACEHOLDER, Fragment, fragments_of, fragments_with

# The innermost receiver that matches one of these decides.
_ROLES = [
    (r"==|startswith|endswith", Role.MATCHED),
    (r"print|warn|log(?!in)|error|exception|exit|help|descr|keywords|\bdoc", Role.PRINTED),
    (r"cdll|loadlibrary|dlopen|find_library|windll|search_on_path|which", Role.SEARCHED),
    (r"check_?(?:lib|c?(?:xx)?_?header)|has_(?:library|header|function)", Role.PROBED),
    (r"exists|isfile|glob", Role.TESTED),
    (r"remove|exclude|replace|ignore", Role.FILTERED),
    (r"package(?!_info)|bundle|copy|install_req|\bdata\b|dlls", Role.PACKAGED),
    (r"(?:library|lib)_?(?:dirs?|path)", Role.LINK_PATH),
    (r"include_?(?:dirs?|path)|^includes$", Role.INCLUDE_PATH),
    (r"macros|defines", Role.DEFINITION),
    (r"^(?:shared|static|interface)_library$|^srcs$|^hdrs$|extra_objects", Role.SOURCE),
    (r"link|ld_?flags|args|opts|flags|cmd|command|system\(|run\(|call\(|popen", Role.ARGUMENT),
    (r"librar|libs?\b", Role.LIBRARY),
    (r"include|header", Role.FORCED_INCLUDE),
]
_BAZEL_NAMES = ("name", "actual", "deps", "visibility")
# A module's opening comments, its docstring and its imports.
_HEAD = regex(
    r"""(?:#.*\n)*(?:\s*r?("{3}|'{3})(?s:.*?)\1.*\n)?"""
    r"(?:(?:\n|#.*\n)*(?:lazy +)?(?:import|from) (?:[^\n(\\]|\\\n|\([^()]*\))*\n)*"
)
_ALTERNATIVES = regex(r"""(["'][\w.-]+["']) if .+ else (["'][\w.-]+["'])(?=\s*(?:[,\]]|\Z))""")
_SOURCE = r"""["']([\w./+-]+\.(?:c|cc|cpp|cxx|cu|f90))["']"""


def statements_of(source: Source) -> list[Statement]:
    return [fragment.derive(PythonStatement) for fragment in source.derive(fragments_of)]


def statements_with(source: Source, pattern: Regex) -> list[Statement]:
    fragments = (each for each in fragments_with(source, pattern) if pattern.search(each.text))
    return [fragment.derive(PythonStatement) for fragment in fragments]


class PythonStatement(Statement):
    """One literal. Its offsets are those of the literal's value."""

    def __init__(self, fragment: Fragment) -> None:
        super().__init__(fragment, 0, len(fragment.text))
        self.fragment = fragment

    def read_conditions(self) -> Iterator[Condition]:
        host, literal = self.fragment.host, self.fragment.literal
        yield from (Condition(host, test, holds) for test, holds in literal.conditions)
        # The keys of a table by platform, such as Bazel's `select`.
        for key in (each for each in literal.receivers if each[0] in "\"'"):
            is_default = "conditions:default" in key and "windows" in host.text
            yield Condition(host, "windows", False) if is_default else Condition(host, key)

    def read_words(self) -> Iterable[Word]:
        fragment, call = self.fragment, self.fragment.literal.call
        role, command = self._role()
        sources = re.findall(_SOURCE, call)
        template = Word(self, 0, 0, "", role, target=" ".join(sources), command=command)
        is_path = is_spaced_path(fragment.text)
        pieces = list(re.finditer(".+" if is_path else r"""[^\s;"']+""", fragment.text))
        template = template._replace(is_in_line=len(pieces) > 1 or role is Role.ARGUMENT)
        words = [template.at(p.start(), p.end(), _with_unknowns(p[0])) for p in pieces]
        if words and re.match(
            r" *\+", fragment.host.text[fragment.literal.parts[-1].end + 1 :][:9]
        ):
            words[-1] = words[-1]._replace(text=words[-1].text + COMPUTED)
        words += [template._replace(text=path, role=Role.SOURCE) for path in sources]
        return with_options_joined(words)

    def _role(self) -> tuple[Role, str]:
        for receiver in self.fragment.literal.receivers:
            if role := _role_of(receiver):
                return role, receiver
        for receiver in self.fragment.literal.receivers:
            if role := _role_where_used(
                self.fragment.host, receiver.removesuffix("()").partition(".")[0]
            ):
                return role, receiver
        return Role.UNKNOWN, ""

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        is_gone = all(
            not texts and word.written == self.fragment.text for word, texts in rewrites.items()
        )
        if is_gone and (edits := self._remove_alternative()):
            return edits
        found = [self._replace(word, list(texts)) for word, texts in rewrites.items()]
        return None if None in found else [edit for edit in found if edit]

    def _remove_alternative(self) -> list[Edit]:
        """A list's item `a if test else b` becomes `*([a] if test else [])`."""
        host, part = self.fragment.host, self.fragment.literal.parts[0]
        choice = _ALTERNATIVES.search(
            host.text, host.line_start(part.start), host.line_end(part.end)
        )
        if not choice or not re.search(
            r"[\[,]\s*\Z", host.text[max(0, choice.start() - 200) : choice.start()]
        ):
            return []
        if choice.start(1) < part.start < choice.end(1):
            return [
                host.edit(*choice.span(1), "*([]"),
                host.insert(choice.start(2), "["),
                host.insert(choice.end(), "])"),
            ]
        return [
            host.insert(choice.start(), "*(["),
            host.insert(choice.end(1), "]"),
            host.edit(*choice.span(2), "[])"),
        ]

    def _replace(self, word: Word, texts: list[str]) -> Edit | None:
        fragment, element = self.fragment, self.fragment.literal.element
        if word.written != fragment.text:
            if texts:
                return fragment.edit(word.start, word.end, " ".join(texts))
            return remove_word(fragment, fragment.text, word.start, word.end, continued=True)
        if element and texts and (len(texts) > 1 or not element.is_literal) and self.is_listed:
            return self.replace_element(", ".join(map(self.quoted, texts)))
        if texts:
            return fragment.edit(word.start, word.end, texts[0]) if len(texts) == 1 else None
        return fragment.remove_element() if element and self.is_listed else self._remove_appended()

    @property
    def is_listed(self) -> bool:
        return self.fragment.literal.element is not None

    def quoted(self, text: str) -> str:
        quote = self.fragment.literal.parts[0].quote[0]
        return quote + text + quote

    def replace_element(self, code: str) -> Edit:
        """Put an expression in place of the list's item that holds the literal."""
        assert self.fragment.literal.element
        return self.fragment.host.edit(*self.fragment.literal.element[:2], code)

    def replace_literal(self, code: str) -> Edit:
        """Put an expression in place of the literal, with its quotes."""
        first, last = self.fragment.literal.parts[0], self.fragment.literal.parts[-1]
        start = first.start - len(first.prefix + first.quote)
        return self.fragment.host.edit(start, last.end + len(last.quote), code)

    def insert_above(self, lines: str) -> Edit:
        """The lines go below the file's first imports, where every function sees them."""
        host = self.fragment.host
        head = _HEAD.match(host.text, 0, self.fragment.literal.parts[0].start)
        offset, blank = head.end() if head else 0, 2 if "def " in lines else 1
        following = host.text[offset : offset + blank]
        missing = blank - len(following) + len(following.lstrip("\n"))
        return host.insert(offset, "\n" * blank * bool(offset) + lines + "\n" * (1 + missing))

    def remove_pair(self) -> Edit | None:
        """Remove the listed tuple `(name, value)` whose first item this is."""
        host, element = self.fragment.host, self.fragment.literal.element
        if not element or not element.is_pair:
            return None
        start = host.text.rindex("(", 0, element.start)
        end = closing(host.derive(build_code_of), start, len(host.text)) + 1
        return remove_element(host, start, end) if host.text[:start].rstrip()[-1] in "[," else None

    def _remove_appended(self) -> Edit | None:
        host, part = self.fragment.host, self.fragment.literal.parts[0]
        start, end = host.line_start(part.start), host.line_end(part.end)
        line = re.compile(r"""(\s*)[\w.\[\]"']+\.append\(\s*\w*["']$""").match(
            host.text, start, part.start
        )
        if not line or not re.fullmatch(r"""["']\s*\)\s*(?:#.*)?""", host.text[part.end : end]):
            return None
        opens_block = re.search(r":\s*(?:#.*\s*)*\Z", host.text[max(0, start - 300) : start])
        has_next = re.compile(rf"\n+{line[1]}[^\s#]").match(host.text, end)
        if opens_block and not has_next:
            return host.edit(line.end(1), end, "pass")
        return host.delete_lines(start, end)


@lru_cache(maxsize=256)
def _role_where_used(source: Source, variable: str) -> Role | None:
    """For a variable whose name says nothing: what it is later given to."""
    if not variable.isidentifier():
        return None
    text = "\n".join(line for line in source.text.split("\n") if variable in line)
    if re.search(rf"-l.*\bin\s+{variable}\b", text):
        return Role.LIBRARY
    uses = re.findall(rf"\b(\w+)\W{{0,3}}[=(][^=(\n]*\b{variable}\b", text)
    return next(filter(None, map(_role_of, uses)), None)


@lru_cache(maxsize=256)
def _role_of(receiver: str) -> Role | None:
    if receiver in _BAZEL_NAMES:
        return Role.NAME
    return next((role for sign, role in _ROLES if re.search(sign, receiver.lower())), None)


def _with_unknowns(text: str) -> str:
    return re.sub(rf"{PLACEHOLDER}|%[sd]|%?\{{\w*\}}", COMPUTED, text)
