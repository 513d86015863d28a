"""Reads and edits Visual Studio's projects."""

import re
from collections.abc import Iterable, Iterator

from codemods.build.model import Condition, Rewrites, Role, Statement, Word, reference
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import xml
from codemods.syntax.lists import remove_word

_ROLES = [
    (r"Command|Copy|None|Content|Exec", Role.PACKAGED),
    (r"Message|Warning|Error", Role.PRINTED),
    (r"Include(?:Directories|Path)|^Include$", Role.INCLUDE_PATH),
    (r"Library(?:Directories|Path)", Role.LINK_PATH),
    (r"Defin", Role.DEFINITION),
    (r"CodeGeneration", Role.ARCHITECTURE),
    (r"Compile$", Role.SOURCE),
    (r"Dependencies|Lib", Role.LIBRARY),
]
# A space separates libraries and options, but may also be part of a path.
_WORD = regex(
    r'"[^";]*"|[/-]\w\S*(?=\s)|%\(\w+\)|[^;\s"][^;\n"]*?(?:\.lib\b(?!\.)|(?=\s*(?:[;\n"]|\Z)))',
    re.I,
)


def statements_of(source: Source) -> list[Statement]:
    elements = re.finditer(r"<\w[^<]*", source.derive(xml.code_of))
    return [MSBuildStatement(source, *element.span()) for element in elements]


class MSBuildStatement(Statement):
    """An element's start tag, and the text that follows it."""

    def read_conditions(self) -> Iterable[Condition]:
        return [Condition(self.source, "Windows")]

    def read_words(self) -> Iterator[Word]:
        code, name = self.source.derive(xml.code_of), xml.element_at(self.source, self.start + 1)
        role = next((role for sign, role in _ROLES if re.search(sign, name)), Role.ARGUMENT)
        target = "project" if self.source.path.endswith("proj") else ""
        values = re.compile(r'\bInclude="([^"]*)"|>([^<]+)').finditer(code, self.start, self.end)
        for value in values:
            for word in _WORD.finditer(code, *value.span(value.lastindex or 0)):
                start, end = word.start() + (word[0][0] == '"'), word.end() - (word[0][0] == '"')
                text = re.sub(r"\$\((\w+)\)", reference(r"\1"), code[start:end]).replace("\\", "/")
                yield Word(
                    self, start, end, text, role, "", target, name, is_positional=bool(value[1])
                )

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        source, code, edits = self.source, self.source.derive(xml.code_of), []
        for word, texts in rewrites.items():
            if texts:
                edits.append(source.edit(word.start, word.end, ";".join(texts)))
            elif word.is_positional:
                if not code[self.start : self.end].rstrip().endswith("/>"):
                    return None
                edits.append(source.delete_lines(word.start, word.end))
            else:
                quoted = code[word.start - 1] == code[word.end] == '"'
                edits.append(remove_word(source, code, word.start - quoted, word.end + quoted))
        return edits
