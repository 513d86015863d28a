"""The read-only view of a project that rules get."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from codemods.model.change import Finding, Result
from codemods.model.errors import Unreadable
from codemods.model.options import Options
from codemods.model.source import Source

T = TypeVar("T")


class Tree(Protocol):
    """Paths start at the project's root and use forward slashes."""

    options: Options

    @property
    def paths(self) -> Collection[str]:
        """Every file that the run covers, whether or not it may be written."""

    @property
    def submodules(self) -> Sequence[str]:
        """The folders that are repositories of their own."""

    def named(self, name: str) -> Sequence[str]:
        """The paths whose last part is `name`."""

    def exists(self, path: str) -> bool:
        """Whether a file or folder is on disk, even in a submodule or ignored."""

    def read(self, path: str, keep: bool = True) -> Source | None:
        """None for a file in no known language. Without `keep`, it is not held in memory."""

    def find(self, needles: Collection[str], languages: Collection[str]) -> list[Source]:
        """The files that hold one of the needles, in any letter case."""

    def find_in_turns(
        self, needles: Collection[str], languages: Collection[str]
    ) -> Iterator[list[Source]]:
        """The same, with `.py` files last: they are searched while the others are worked on."""

    def shared(self, analyse: Callable[["Tree"], T]) -> T:
        """`analyse(self)`, computed once for all rules."""

    def each(
        self, work: Callable[[Source], Iterable[T]], sources: Sequence[Source]
    ) -> Iterator[T | Finding]:
        """Run `work` on each source, on all cores if that pays. `Unreadable` becomes a finding."""

    def scan(self, work: Callable[[Source], Iterable[T]], paths: Sequence[str]) -> Iterator[T]:
        """The same for a pass over many files, which are not held in memory."""


class FileJob(NamedTuple):
    """What a rule may yield in place of its results for one file.

    The jobs of all rules run in one pass, so that workers start once and share what they parse.
    """

    work: Callable[[Source], Iterable[Result]]
    source: Source


def file_key(path: str) -> str:
    """The key that a file blocks when it cannot be read."""
    return f"file:{path}"


def unreadable_finding(source: Source, reason: object, offset: int = 0) -> Finding:
    message = f"cannot be migrated: {reason}; mend that, or migrate the file by hand"
    return source.finding(offset, message, [file_key(source.path)])


def guarded(work: Callable[[Source], Iterable[T]], source: Source) -> Sequence[T | Finding]:
    """The results for a file, or the finding that says why it has none."""
    try:
        return list(work(source))
    except Unreadable as reason:
        return [unreadable_finding(source, reason, min(reason.offset, len(source.text)))]
    except RecursionError:
        return [unreadable_finding(source, "its names refer to one another too deeply")]
