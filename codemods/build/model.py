"""What every reader makes of a build file: statements, whose words have a role."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple, overload

from codemods.model.change import Edit, Place
from codemods.model.regex import regex
from codemods.model.source import Source

Span = tuple[int, int]
# In a word's text, these two characters enclose the name of a variable.
OPEN, CLOSE = "\x01", "\x02"
REFERENCE = regex(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}")


def reference(variable: str) -> str:
    return f"{OPEN}{variable}{CLOSE}"


# Stands for a value that only running the build would give, such as a command's output.
COMPUTED = reference("?")


class Role(Enum):
    LIBRARY = auto()
    LINK_PATH = auto()
    INCLUDE_PATH = auto()
    FORCED_INCLUDE = auto()
    DEFINITION = auto()
    DIALECT = auto()  # a language standard or a warning option
    ARCHITECTURE = auto()
    SOURCE = auto()
    ARGUMENT = auto()  # any other word of a command line
    COMPONENT = auto()  # a part of a package
    PACKAGE = auto()
    SEARCHED = auto()  # a file that is looked for; the word's variable gets what is found
    PROBED = auto()  # used in a trial compilation, whose outcome steers the build
    TESTED = auto()  # tested for existence or truth
    MATCHED = auto()  # compared with other text, and the outcome steers the build
    FILTERED = auto()  # taken out of a list or a text
    QUERIED = auto()  # asked for a property
    COPIED = auto()  # copied while the build runs
    PACKAGED = auto()  # installed or shipped after the build
    PRINTED = auto()
    NAME = auto()  # names a variable, a keyword or another build file
    TARGET = auto()  # names the target that the statement makes
    STORED = auto()  # only put in a variable
    UNKNOWN = auto()

    __hash__ = object.__hash__  # Words are hashed all the time, and Enum's own hash is slow.


class Condition(NamedTuple):
    """A test that must come out as `holds` for a word to take effect."""

    source: Source
    test: str
    holds: bool = True
    head: Span = (0, 0)  # where the test is written
    body: Span = (0, 0)  # the branch that holds the word
    block: Span = (0, 0)  # all the branches


class Word(NamedTuple):
    """One item of a list or a command line, as it is written."""

    statement: Statement
    start: int
    end: int
    text: str  # without quotes, and with each variable as a `reference`
    role: Role
    variable: str = ""  # the variable that receives it
    target: str = ""  # the target that it is for; empty means the whole folder
    command: str = ""  # the command or function that it is given to
    conditions: tuple[Condition, ...] = ()  # those within its statement
    is_in_line: bool = False  # It is part of a command line, where a library needs its `-l`.
    is_positional: bool = False  # Removing it would shift the arguments after it.
    keyword: str = ""  # In a call of a CMake function, it is among the values of this keyword.

    def at(self, start: int, end: int, text: str) -> Word:
        """Another word of the same meaning. This is several times quicker than `_replace`."""
        return Word(self.statement, start, end, text, *self[4:])

    @property
    def source(self) -> Source:
        return self.statement.source

    @property
    def written(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.source.place(self.start)


class Item(NamedTuple):
    """What becomes of a word in one of the places where it ends up."""

    role: Role
    text: str
    route: tuple[Word, ...]  # from the word, through the variables that pass it on

    @property
    def word(self) -> Word:
        return self.route[-1]

    @property
    def conditions(self) -> list[Condition]:
        return [c for word in self.route for c in (*word.statement.conditions, *word.conditions)]

    @property
    def is_in_line(self) -> bool:
        return any(word.is_in_line for word in self.route)


# What each word is to become. No text removes it, and several put more words beside it.
Rewrites = Mapping[Word, Sequence[str]]


class Statement:
    """A command or an assignment. Each build system has its own subclass.

    Its words are read only when asked for, since most statements never matter.
    """

    # The variable whose earlier value it discards, and the function that it is part of.
    overwrites = ""
    function = ""
    # Whether the variables that it sets are seen only in its own folder, and in those below.
    is_local_to_folder = False
    # Whether its variables are seen only in its own body, as a loop's and a function's are.
    binds = False

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source = source
        self.start = start
        self.end = end

    @cached_property
    def words(self) -> list[Word]:
        return list(self.read_words())

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(self.read_conditions())

    def read_words(self) -> Iterable[Word]:
        raise NotImplementedError

    def may_concern_target(self) -> bool:
        """False only if no word is for one target, which spares reading the words."""
        return True

    def read_conditions(self) -> Iterable[Condition]:
        return ()

    def rewrite(self, rewrites: Rewrites) -> list[Edit] | None:
        """Replace words, remove them, or add others beside them. None if that cannot be written."""
        raise NotImplementedError

    def is_emptied_by(self, words: Iterable[Word]) -> bool:
        """Whether it would do nothing without these words, and may then be deleted."""
        return False

    def delete_with(self, others: Sequence[Statement]) -> list[Edit]:
        """Delete it and others of its file, and the conditionals that they leave empty."""
        raise NotImplementedError

    def shares_variable_with(self, reader: Statement) -> bool:
        """False for a loop that does not hold the reader, since its variable ends with it."""
        return True

    def receivers(self, function: str, keyword: str) -> list[Word]:
        """In the head of that function: the variables that get the values of the keyword."""
        return []

    def runs_after_insertion(self, other: Statement) -> bool:
        """Whether what is inserted above an earlier statement surely runs before this one."""
        is_within = all(condition in self.conditions for condition in other.conditions)
        return is_within and other.function == self.function

    def insert_above(self, lines: str) -> Edit | None:
        """Add statements that run just before it. None if there is no such place."""
        return None


class LazyStatements(Sequence[Statement]):
    """A file's statements, each made when it is first asked for."""

    def __init__(self, count: int, make: Callable[[int], Statement]) -> None:
        self._indexes = range(count)
        self._make = cache(make)

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[Statement]:
        return map(self._make, self._indexes)

    @overload
    def __getitem__(self, index: int) -> Statement: ...
    @overload
    def __getitem__(self, index: slice) -> list[Statement]: ...
    def __getitem__(self, index: int | slice) -> Statement | list[Statement]:
        chosen = self._indexes[index]
        return list(map(self._make, chosen)) if isinstance(chosen, range) else self._make(chosen)
