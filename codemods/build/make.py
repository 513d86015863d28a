"""Reads and edits Makefiles, with those of automake and qmake, and pkg-config files."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codemods.build.conditions import language_condition
from codemods.build.make_functions import MakeReader
from codemods.build.model import CLOSE, OPEN, Condition, Role, Statement, Word
from codemods.build.scanner import closing
from codemods.build.shell import LineStatement
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax import shell

_ASSIGNMENT = regex(
    r"\s*(?:(?:export|override|private)\s+)*((?:[^\s:=#$?+!]|\$[({][^\s=]*?[)}])+)\s*(\+|\?|!|:*)="
)
_DIRECTIVE = regex(r"\s*(?:else\s+)?(ifn?eq|ifn?def|if|else|endif|-?s?include|define|endef)\b")
_RECIPE_PREFIX = regex(r"\.RECIPEPREFIX[ \t]*:?=[ \t]*([^\s$])")
_DEFINE = regex(r"(?m)^[ \t]*(?:else\s+)?define\b")
_NO_RULE = regex(r"\s*(?:export|unexport|vpath|Libs\S*|Cflags|Requires\S*|Name|Description)\b")
# Make's own rules read these.
_BUILT_IN = regex(r"(?:AM_)?(?:LD|C|CXX|CPP|F|FC)FLAGS|LDLIBS|LOADLIBES|LDADD")
_LANGUAGES = {"CFLAGS": "C", "CXXFLAGS": "CXX", "FFLAGS": "Fortran", "FCFLAGS": "Fortran"}
_AUTOMAKE = regex(r"(\w+)_(?:(SOURCES)|LDADD|LIBADD|(?:LD|C|CXX|CPP|FC?)FLAGS)")


def statements_of(source: Source) -> list[Statement]:
    code, starts = source.derive(shell.code_of), source.derive(shell.line_starts)
    statements: list[Statement] = []
    rule, definition = None, ""
    chosen = _RECIPE_PREFIX.search(code) if ".RECIPEPREFIX" in code else None
    prefix = chosen[1] if chosen else "\t"
    for start, stop in zip(starts, [*starts[1:], len(code) + 1], strict=True):
        line = code[start : stop - 1]
        if not line.strip():
            continue
        is_recipe = line[0] in ("\t", prefix) and rule is not None
        first = start + (is_recipe and line[0] != "\t")
        statement = MakeStatement(source, first, stop - 1, rule if is_recipe else None, definition)
        statements.append(statement)
        if is_recipe:
            continue
        if directive := _DIRECTIVE.match(line):
            name = "".join(line.split()[1:2])
            definition = {"define": name, "endef": ""}.get(directive[1], definition)
        elif not definition:
            rule = statement if ":" in line and not _ASSIGNMENT.match(line) else None
    return statements


class MakeStatement(LineStatement):
    def __init__(
        self, source: Source, start: int, end: int, rule: MakeStatement | None, definition: str
    ) -> None:
        super().__init__(source, start, end)
        self._rule = rule  # for a line of a recipe
        self._definition = definition  # the variable whose `define` holds the line
        self._code = source.derive(shell.code_of)

    def read_words(self) -> Iterable[Word]:
        made = (
            [word.text for word in self._rule.words if word.role is Role.TARGET]
            if self._rule
            else []
        )
        reader = MakeReader(self, made[0] if made else "")
        if self._definition:
            word = reader.template._replace(role=Role.STORED, variable=self._definition)
            reader.read_list(self.start, self.end, word)
        elif self._rule:
            reader.read_commands(self.start, self.end)
        elif directive := _DIRECTIVE.match(self._code, self.start, self.end):
            self._read_directive(reader, directive)
        elif not self._read_assignment(reader, self.start):
            self._read_rule(reader)
        return self.with_prose(reader.words)

    def may_concern_target(self) -> bool:
        if self._rule or ".am" in self.source.path:
            return True
        line = self._code[self.start : self.end]
        return not (self._definition or _DIRECTIVE.match(line) or _ASSIGNMENT.match(line))

    def _read_directive(self, reader: MakeReader, directive: re.Match[str]) -> None:
        role = Role.TESTED if directive[1].startswith("if") else Role.NAME
        word = reader.template._replace(role=role, command=directive[1])
        parenthesis = re.compile(r"\s*\(").match(self._code, directive.end(), self.end)
        if parenthesis and directive[1].endswith("eq"):
            close = closing(self._code, parenthesis.end() - 1, self.end)
            sides = reader.arguments(parenthesis.end(), close)
            is_compared = all(self._code[start:end].strip() for start, end in sides)
            for start, end in sides:
                reader.read_list(
                    start, end, word._replace(role=Role.MATCHED if is_compared else role)
                )
        else:
            reader.read_list(directive.end(), self.end, word)

    def _read_assignment(self, reader: MakeReader, start: int) -> bool:
        if not (assignment := _ASSIGNMENT.match(self._code, start, self.end)):
            return False
        name = re.sub("[)}]", CLOSE, re.sub(r"\$[({]", OPEN, assignment[1]))
        word = reader.template._replace(role=Role.STORED, variable=name)
        if (own := _AUTOMAKE.fullmatch(name)) and ".am" in self.source.path and own[1] != "AM":
            word = word._replace(role=Role.SOURCE if own[2] else Role.ARGUMENT, target=own[1])
        elif _BUILT_IN.fullmatch(name) and self.source.derive(_may_use_built_in_rules):
            language = _LANGUAGES.get(name.removeprefix("AM_"))
            only = [Condition(self.source, language_condition(language))] if language else []
            implicit = word._replace(role=Role.ARGUMENT, variable="", conditions=tuple(only))
            text = f"{OPEN}{name}{CLOSE}"
            reader.words.append(implicit._replace(text=text, start=self.start, end=self.start))
        if assignment[2] == "!":
            reader.read_commands(assignment.end(), self.end, name)
        else:
            reader.read_list(assignment.end(), self.end, word)
        return True

    def _read_rule(self, reader: MakeReader) -> None:
        colon = reader.find(":", self.start, self.end)
        if colon < 0 or _NO_RULE.match(self._code, self.start, self.end):
            key = self._code[self.start : max(colon, self.start)]
            roles = {"Requires": Role.PACKAGE, "Name": Role.PRINTED, "Description": Role.PRINTED}
            word = reader.template._replace(role=roles.get(key.partition(".")[0], Role.ARGUMENT))
            reader.read_list(max(colon + 1, self.start), self.end, word)
            return
        reader.read_list(self.start, colon, reader.template._replace(role=Role.TARGET))
        made = [word.text for word in reader.words if word.role is Role.TARGET]
        reader.template = reader.template._replace(target=made[0] if made else "")
        reader.words = [w._replace(target=reader.template.target) for w in reader.words]
        if self._read_assignment(reader, colon + 1):
            return
        recipe = reader.find(";", colon, self.end)
        word = reader.template._replace(role=Role.SOURCE, command=":")
        reader.read_list(colon + 1, self.end if recipe < 0 else recipe, word)
        if recipe >= 0:
            reader.read_commands(recipe + 1, self.end)

    def is_emptied_by(self, words: Iterable[Word]) -> bool:
        assignment = not self._rule and _ASSIGNMENT.match(self._code, self.start, self.end)
        rest = {word for word in self.words if word.start < word.end} - set(words)
        return bool(assignment and assignment[2] == "+") and not rest

    def delete_with(self, others: Sequence[Statement]) -> list[Edit]:
        spans = {(each.start, each.end) for each in (self, *others)}
        for statement in (self, *others):
            for block in shell.blocks_around(self.source, statement.start):
                lines = self._lines_between(block.start, block.end)
                if all(_is_within(line, spans) or self._is_conditional(line) for line in lines):
                    spans.add((block.start, block.end))
        outermost = (span for span in spans if not _is_within(span, spans - {span}))
        return [self.source.delete_lines(*span) for span in sorted(outermost)]

    def _lines_between(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        while start < end:
            line = shell.logical_line(self.source, start)
            yield line
            start = line[1] + 1

    def _is_conditional(self, line: tuple[int, int]) -> bool:
        return bool(re.match(r"\s*(?:(?:if\w*|else|endif)\b|\Z)", self._code[slice(*line)]))

    def runs_after_insertion(self, other: Statement) -> bool:
        return True

    def insert_above(self, lines: str) -> Edit | None:
        """The lines go above the rule and the conditionals, where all later lines see them."""
        is_gnu_make = not re.search(r"\.(?:am|pro|pri|pc)(?:\.in)?$", self.source.path)
        if not is_gnu_make:
            return None
        start = (self._rule or self).start
        if self._definition:
            start = max(m.start() for m in _DEFINE.finditer(self._code, 0, self.end))
        start = min([start, *(block.start for block in shell.blocks_around(self.source, start))])
        # A comment directly above belongs to the line, and stays with it.
        comment = re.search(r"(?:^#.*\n)+\Z", self.source.text[max(0, start - 2000) : start], re.M)
        start -= len(comment[0]) if comment and len(comment[0]) < start else 0
        return self.source.insert(start, lines + ("\n\n" if self._rule or comment else "\n"))


def _is_within(span: tuple[int, int], spans: Iterable[tuple[int, int]]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in spans)


def _may_use_built_in_rules(source: Source) -> bool:
    """Whether some file is named that no recipe here makes, or no rule has a recipe at all."""
    code = source.derive(shell.code_of).replace("\\\n", "  ")
    recipes = "\n".join(re.findall(r"(?m)^\t.*", code))
    has_bare_rule = re.search(
        r"(?m)^(?!all\b|\.)[^\s=][^=\n]*:(?![=:])[^=;\n]*(?:\n(?!\t)|\Z)", code
    )
    lacks_object_rule = re.search(r"\.o\b", code) and not re.search(r"\s-c\b", recipes)
    return bool(has_bare_rule or lacks_object_rule or not re.search(r"\s-o\b", recipes))
