"""Reads and edits CMake."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from codemods.build.cmake_commands import MAX_ARGUMENTS, meanings_of, with_references
from codemods.build.cmake_words import words_in
from codemods.build.flags import option_start, with_options_joined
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
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cmake import Argument, Command, code_of, commands_of, delete_commands, inside
from codemods.syntax.lists import remove_word

_PARSER = "cmake_parse_arguments"
_BUILD_TYPES = ("debug", "optimized", "general")
# Each of these does nothing once its list is empty.
_ONLY_ADDS = regex(
    r"list|target_sources|(?:target|add)_(?:link|compile|include)_\w+|link_\w+|add_definitions"
)
_WITHOUT_TARGET = regex(
    r"set|list|string|(?:else)?if|else|end\w+|message|option|file|install|find_\w+"
)
_SETS_UP = regex(r"(?i)\b(?:find_\w+|enable_language|project|include|set)\s*\(")


def statements_of(source: Source) -> Sequence[Statement]:
    commands = source.derive(commands_of)
    return LazyStatements(len(commands), lambda index: CMakeStatement(source, commands[index]))


class CMakeStatement(Statement):
    def __init__(self, source: Source, command: Command) -> None:
        super().__init__(source, command.start, command.end)
        self.command = command
        self.binds = command.name in ("foreach", "function", "macro")

    @cached_property
    def overwrites(self) -> str:  # type: ignore[override]
        name, values = self.command.name, self.command.values
        if name == "list" and values[:1] == ["TRANSFORM"] and "OUTPUT_VARIABLE" not in values:
            return "".join(values[1:2])
        is_plain = "CACHE" not in values and "PARENT_SCOPE" not in values
        is_fresh = is_plain and f"${{{self.command.first}}}" not in self.command.inside
        return self.command.first if name in ("set", "foreach") and is_fresh else ""

    @cached_property
    def function(self) -> str:  # type: ignore[override]
        blocks = (self.command, *self.command.ancestors)
        return next((b.first.lower() for b in blocks if b.name in ("function", "macro")), "")

    @cached_property
    def is_local_to_folder(self) -> bool:  # type: ignore[override]
        written = self.source.text[self.start : self.end]
        return not ("CACHE" in written or "PARENT_SCOPE" in written or self.function)

    def read_words(self) -> Iterable[Word]:
        command = self.command
        if command.name in ("function", "macro"):
            return self._parameters()
        words = words_in(self, command, meanings_of(command))
        if command.name == "list" and command.first == "TRANSFORM":
            return self._transformed(list(words))
        return with_options_joined(words)

    def may_concern_target(self) -> bool:
        return not _WITHOUT_TARGET.fullmatch(self.command.name)

    def _parameters(self) -> Iterator[Word]:
        """A call's arguments are the variables `name#0`, `name#1` and so on."""
        name, *parameters = self.command.arguments or [Argument("", self.start, self.start)]
        receivers = [parameter.value for parameter in parameters]
        receivers += ["ARGN"] * (MAX_ARGUMENTS - len(receivers))
        unparsed = [f"{prefix}_UNPARSED_ARGUMENTS" for prefix in self._parser_prefixes]
        for index, receiver in enumerate(receivers):
            given = reference(f"{name.value.lower()}#{index}")
            for variable in (receiver, "ARGV", f"ARGV{index}", *unparsed * (receiver == "ARGN")):
                is_positional = variable == receiver != "ARGN"
                yield Word(
                    self,
                    name.start,
                    name.start,
                    given,
                    Role.STORED,
                    variable,
                    is_positional=is_positional,
                )

    @cached_property
    def _parser_prefixes(self) -> list[str]:
        """`cmake_parse_arguments` names its variables after one of these and a keyword."""
        calls = (each.values for each in inside(self.source, self.command) if each.name == _PARSER)
        prefixes = (values[2:3] if values[:1] == ["PARSE_ARGV"] else values[:1] for values in calls)
        return [with_references(prefix) for each in prefixes for prefix in each]

    def receivers(self, function: str, keyword: str) -> list[Word]:
        is_head = self.command.name in ("function", "macro") and self.function == function
        given = Word(self, self.start, self.start, reference(f"{function}#{keyword}"), Role.STORED)
        return [
            given._replace(variable=f"{prefix}_{keyword}", command=_PARSER)
            for prefix in (self._parser_prefixes if is_head else ())
        ]

    def _transformed(self, words: list[Word]) -> Iterator[Word]:
        texts = [word.text for word in words]
        action, affix = [*texts, "", "", "", ""][2:4]
        for word in words[1:2]:
            old = reference(word.text)
            text = {"PREPEND": affix + old, "APPEND": old + affix}.get(action, old)
            variable = texts[-1] if "OUTPUT_VARIABLE" in texts else word.text
            yield word._replace(text=text, role=Role.STORED, variable=variable)

    def read_conditions(self) -> Iterator[Condition]:
        for branch in self.command.branches:
            parts, index = branch.parts, branch.parts.index(branch)
            body, block = (branch.end, parts[index + 1].start), (parts[0].start, parts[-1].end)
            for part in parts[: index + 1]:
                if test := part.condition(self.source):
                    yield Condition(
                        self.source, test, part is branch, (part.start, part.end), body, block
                    )

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        edits = []
        for word, texts in rewrites.items():
            argument = self._argument_of(word)
            if argument.value.startswith("[") and "${" in "".join(texts):
                return None  # A bracket argument expands no variable.
            edits.append(self._replace(word, argument, texts))
        return edits

    def _argument_of(self, word: Word) -> Argument:
        return next(a for a in self.command.arguments if a.end >= word.end)

    def _replace(self, word: Word, argument: Argument, texts: Sequence[str]) -> Edit:
        source, whole = self.source, self.source.text[argument.start : argument.end]
        keyword = self._build_type_of(argument)
        if not texts:
            return self._remove(word, argument, keyword)
        if keyword and texts[0].startswith("${"):
            # Where the variable is empty, the keyword would take the next library.
            return source.edit(keyword.start, argument.end, " ".join(texts))
        if argument.is_quoted:
            return source.edit(word.start, word.end, (" " if word.is_in_line else ";").join(texts))
        if word.is_positional and (len(texts) > 1 or texts[0].startswith("${")):
            value = whole.replace(word.written, ";".join(texts))
            return source.edit(argument.start, argument.end, f'"{value}"')
        if len(texts) > 1 and _is_only_payload(word, argument):
            copies = " ".join(whole.replace(word.written, text) for text in texts)
            return source.edit(argument.start, argument.end, copies)
        return source.edit(word.start, word.end, " ".join(texts))

    def _remove(self, word: Word, argument: Argument, keyword: Argument | None) -> Edit:
        start, end = option_start(word), word.end
        if argument.value == word.written or _is_only_payload(word, argument):
            start, end = min(start, (keyword or argument).start), argument.end
            is_value = word.is_positional and start == argument.start
            if is_value or self.command.values[2:3] == ["CACHE"]:
                return self.source.edit(start, end, '""')
        return remove_word(self.source, self.source.derive(code_of), start, end)

    def _build_type_of(self, argument: Argument) -> Argument | None:
        """The keyword that ties this one library to a build type."""
        before = self.command.arguments[1 : self.command.arguments.index(argument)]
        return before[-1] if before and before[-1].value in _BUILD_TYPES else None

    def is_emptied_by(self, words: Iterable[Word]) -> bool:
        gone = set(words)
        rest = (w for w in self.words if w.role not in (Role.NAME, Role.TESTED) and w not in gone)
        return bool(_ONLY_ADDS.fullmatch(self.command.name)) and not any(rest)

    def delete_with(self, others: Sequence[Statement]) -> list[Edit]:
        commands = [each.command for each in (self, *others) if isinstance(each, CMakeStatement)]
        return delete_commands(self.source, commands)

    @cached_property
    def _anchor(self) -> Command:
        """The outermost conditional around it that sets up no language or package before it."""
        anchor = (self.command.parts or [self.command])[0]
        while anchor.parent and anchor.parent.parts:
            outer = anchor.parent.parts[0]
            if _SETS_UP.search(self.source.derive(code_of), outer.start, anchor.start):
                break
            anchor = outer
        return anchor

    def shares_variable_with(self, reader: Statement) -> bool:
        is_inside = isinstance(reader, CMakeStatement) and self.command in reader.command.ancestors
        return self.command.name != "foreach" or is_inside

    def runs_after_insertion(self, other: Statement) -> bool:
        if not isinstance(other, CMakeStatement):
            return False
        return other._anchor.parent is None or other._anchor.parent in self.command.ancestors

    def insert_above(self, lines: str) -> Edit | None:
        command = self._anchor
        newline = "\n" + self.source.indent_at(command.start)
        return self.source.insert(command.start, lines.replace("\n", newline) + newline)


def _is_only_payload(word: Word, argument: Argument) -> bool:
    """Whether the argument is one generator expression that gives this word and no other."""
    pattern = rf"\$<(?:\$[<{{].*[>}}]|\w+):{re.escape(word.written)}>"
    return bool(re.fullmatch(pattern, argument.value)) and argument.value.count(word.written) == 1
