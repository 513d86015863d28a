"""Follows the words of build files through variables, in both directions.

Every branch of every conditional counts, so an answer is what may happen.
"""

import contextlib
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache

from codemods.build.files import Build, BuildFiles
from codemods.build.flags import role_of_flag, role_of_variable
from codemods.build.keywords import is_settled_by_keyword, keyword_of
from codemods.build.model import OPEN, REFERENCE, Item, Role, Statement, Word, reference
from codemods.build.readers import statements_with
from codemods.build.scopes import ByScope, is_local_to_folder, scopes_of
from codemods.build.variables import Variables
from codemods.model.errors import Unreadable
from codemods.model.languages import MAKE
from codemods.model.regex import Regex
from codemods.model.source import Source
from codemods.model.tree import Tree

# Past these, a variable's values or a word's uses count as unknown.
_MAX_VALUES = 5000
_MAX_PRODUCT = 100
_MAX_HOPS = 20
_SHOWN_BY_TEXT = (Role.ARGUMENT, Role.LIBRARY, Role.UNKNOWN)


class Flow:
    def __init__(self, tree: Tree) -> None:
        self.files = tree.shared(BuildFiles)
        self.uses = cache(self._uses)
        self.readers = cache(self._readers)
        self._setters = cache(self._setters_for)
        self._receivers = cache(self._receivers_in)
        self._variables = cache(Variables)
        self._in_build = cache(self._words_in_build)
        self._last_overwrite = cache(self._start_of_last_overwrite)
        self._is_below = cache(self._may_run_below)
        self._overwriters = cache(self._statements_overwriting)
        self._values: dict[Word, list[str]] = {}

    def statements_with(self, pattern: Regex, files: Iterable[Source]) -> list[Statement]:
        """A file that cannot be understood is passed over. The rules report it if it matters."""
        found: list[Statement] = []
        for source in files:
            with contextlib.suppress(Unreadable):
                found += [each for each in statements_with(source, pattern) if each.words]
        return found

    def items_with(self, pattern: Regex, files: Iterable[Source], *roles: Role) -> list[Item]:
        """The items of these roles that come from a word with the pattern."""
        words = (word for each in self.statements_with(pattern, files) for word in each.words)
        items = (item for word in words if pattern.search(word.written) for item in self.uses(word))
        return [item for item in items if item.role in roles]

    def _uses(self, word: Word) -> list[Item]:
        return list(self.each_use(word))

    def each_use(self, word: Word) -> Iterator[Item]:
        """Where the word ends up, nearest first. `uses` has them all."""
        return self._follow(deque([(word.text, (word,))]))

    def uses_of_result(self, search: Item) -> list[Item]:
        """Where the file that a search finds ends up."""
        return list(self._follow(deque(self._passed_on(search.text, search.route))))

    def _follow(self, pending: deque[tuple[str, tuple[Word, ...]]]) -> Iterator[Item]:
        seen: set[tuple[Word, str]] = set()
        while pending:
            text, route = pending.popleft()
            word = route[-1]
            if (word, text) in seen:
                continue
            seen.add((word, text))
            if len(route) > _MAX_HOPS or len(seen) > _MAX_VALUES:
                yield Item(Role.UNKNOWN, text, route)
                continue
            is_passed_on = word.variable and word.role is not Role.SEARCHED
            onward = self._passed_on(text, route) if is_passed_on else []
            onward += self._parsed(text, route)
            pending += onward
            if word.role is not Role.STORED or not onward:
                item = Item(_role(word, text), text, route)
                if not is_settled_by_keyword(item):
                    yield item

    def _parsed(self, text: str, route: tuple[Word, ...]) -> list[tuple[str, tuple[Word, ...]]]:
        """Where `cmake_parse_arguments` puts an argument of a call."""
        word = route[-1]
        if not (keyword := keyword_of(route)):
            return []
        receivers = self._receivers(self.files.related(word.source), word.command, keyword)
        return [(text, (*route, each)) for each in receivers]

    def _receivers_in(self, build: Build, function: str, keyword: str) -> list[Word]:
        naming = self._variables(build).statements_naming(f"{function}#", False)
        return [word for each in naming for word in each.receivers(function, keyword)]

    def _passed_on(self, text: str, route: tuple[Word, ...]) -> list[tuple[str, tuple[Word, ...]]]:
        mark = reference(route[-1].variable)
        return [(r.text.replace(mark, text), (*route, r)) for r in self.readers(route[-1])]

    def _readers(self, setter: Word) -> list[Word]:
        """The words that may read the value that `setter` gives its variable."""
        name, mark = setter.variable, reference(setter.variable)
        return [
            word
            for word in self._candidates(setter, name)
            if mark in word.text
            and (word.text, word.variable) != (mark, name)
            and self._sees(word.statement, setter)
        ]

    def setters(self, reader: Word, variable: str) -> list[Word]:
        """The words that may give the variable a value that `reader` sees."""
        if variable.startswith("@"):
            return [word for word in reader.statement.words if word.variable == variable]
        return self._setters(reader.statement, variable, scopes_of(reader))

    def _setters_for(self, reader: Statement, variable: str, scopes: tuple[str, ...]) -> list[Word]:
        found = self._in_build(self.files.related(reader.source), variable, True).above(scopes)
        if reader.function and variable.rstrip("0123456789") in ("ARGN", "ARGV"):
            # CMake sets these in every function, although its head does not name them.
            heads = self._variables((reader.source,)).function_heads()
            found = [*found, *(w for each in heads for w in each.words if w.variable == variable)]
        return [w for w in found if w.text != reference(variable) and self._sees(reader, w)]

    def _candidates(self, word: Word, variable: str) -> Iterable[Word]:
        if variable.startswith("@"):
            return word.statement.words
        files = (word.source,) if word.statement.binds else self.files.related(word.source)
        return self._in_build(files, variable, False).below(word)

    def _words_in_build(
        self, files: Build | tuple[Source], variable: str, sets_it: bool
    ) -> ByScope:
        """The words that set the variable, or else those that read it."""
        statements = self._variables(files).statements_naming(variable, sets_it)
        words = (word for each in statements for word in _words_of(each))
        if sets_it:
            return ByScope([word for word in words if word.variable == variable])
        mark = reference(variable)
        return ByScope([word for word in words if mark in word.text])

    def _sees(self, reader: Statement, setter: Word) -> bool:
        writer = setter.statement
        is_parameter = setter.start == setter.end and "#" in setter.text
        if not writer.shares_variable_with(reader):
            return False
        if is_parameter:
            return (reader.source, reader.function) == (writer.source, writer.function)
        if (
            setter.variable.startswith("@")
            or "#" in setter.variable
            or reader.source.language == MAKE
        ):
            return True
        if reader.source is writer.source:
            is_later = writer.start >= reader.start and writer.overwrites and not reader.function
            return not is_later and self._last_overwrite(reader, setter.variable) <= writer.start
        if not is_local_to_folder(setter) or reader.function:
            return True
        is_parent = writer.source.path.endswith("CMakeLists.txt")
        return self._is_below(reader.source, writer.source) and not (
            is_parent and self._last_overwrite(reader, setter.variable) >= 0
        )

    def _may_run_below(self, reader: Source, writer: Source) -> bool:
        outer, inner = self.files.scopes(writer), self.files.scopes(reader)
        return not outer or not inner or any(each.startswith(tuple(outer)) for each in inner)

    def _start_of_last_overwrite(self, reader: Statement, variable: str) -> int:
        """Where the reader's own file last gives the variable a new value for sure, or -1."""
        starts = (
            each.start
            for each in reversed(self._overwriters(reader.source, variable))
            if each.start < reader.start
            and each.function == reader.function
            and all(condition in reader.conditions for condition in each.conditions)
        )
        return next(starts, -1)

    def _statements_overwriting(self, source: Source, variable: str) -> list[Statement]:
        naming = self._variables((source,)).statements_naming(variable, True)
        return sorted((s for s in naming if s.overwrites == variable), key=lambda s: s.start)

    def values(self, word: Word, text: str | None = None) -> list[str]:
        """What the word, or other text in its place, may expand to.

        A variable stays in the text if the project does not set it, or if it only gives a folder.
        """
        return self._values_of(word, 0) if text is None else self._expand(word, text, 0)

    def _values_of(self, word: Word, depth: int) -> list[str]:
        if OPEN not in word.text:
            return [word.text]
        if word not in self._values:
            self._values[word] = []  # A variable that holds itself adds nothing.
            self._values[word] = self._expand(word, word.text, depth)
        return self._values[word]

    def _expand(self, word: Word, text: str, depth: int) -> list[str]:
        """Each variable is replaced once, and then those that a nested name was hiding."""
        texts = [text]
        for _ in range(1 + (text.count(OPEN) > len(REFERENCE.findall(text)))):
            texts = [value for each in texts for value in self._substituted(word, each, depth)]
        return texts

    def _substituted(self, word: Word, text: str, depth: int) -> list[str]:
        texts = [text]
        for name in dict.fromkeys(REFERENCE.findall(text, text.rfind("/") + 1)):
            setters = self.setters(word, name) if depth < _MAX_HOPS else []
            values = dict.fromkeys(v for each in setters for v in self._values_of(each, depth + 1))
            if setters and len(texts) * len(values) <= (
                _MAX_VALUES if len(texts) == 1 else _MAX_PRODUCT
            ):
                texts = [each.replace(reference(name), value) for each in texts for value in values]
        return texts


def _words_of(statement: Statement) -> list[Word]:
    try:
        return statement.words
    except Unreadable:
        return []


def _role(word: Word, text: str) -> Role:
    role = word.role
    if role is Role.STORED and word.start == word.end and not word.command:
        return Role.NAME  # A function has more names for each argument than it uses.
    if role is Role.STORED:
        role = role_of_variable(word.variable)
    return (role_of_flag(text) or role) if role in _SHOWN_BY_TEXT else role
