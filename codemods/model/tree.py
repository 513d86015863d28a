"""The read-only view of a project that rules get."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Protocol

from codemods.model.change import Finding, file_group
from codemods.model.errors import Unreadable
from codemods.model.options import Options
from codemods.model.source import Source


class Tree(Protocol):
    """Paths start at the project's root and use forward slashes."""

    options: Options

    @property
    def paths(self) -> Collection[str]:
        """Every file that the run covers, whether or not it may be written."""

    @property
    def submodules(self) -> Sequence[str]:
        """The folders that are repositories of their own."""

    @property
    def with_submodules(self) -> Tree:
        """A view that also lists and searches the checked-out submodules, which are read-only."""

    @property
    def unread(self) -> Sequence[str]:
        """The links that lead out of the project, and the files found unreadable so far."""

    def submodule_of(self, path: str) -> str | None:
        """The submodule that holds the path."""

    def named(self, name: str) -> Sequence[str]:
        """The paths whose last part is `name`."""

    def exists(self, path: str) -> bool:
        """Whether there is such a file or folder, even in a submodule or ignored."""

    @property
    def may_hide_code(self) -> bool:
        """Whether an ignored file or a link out of the project may hold unlisted code."""

    def unlisted_in(self, folder: str) -> Sequence[str]:
        """What lies directly in a folder of the project, but is ignored or behind a link."""

    def may_write(self, path: str) -> bool:
        """Whether the user named the path and did not exclude it. It need not exist."""

    def is_unknown(self, path: str) -> bool:
        """Whether the file was not searched: it is unreadable, or a link leads out to it."""

    def read(self, path: str, keep: bool = True) -> Source | None:
        """None if it cannot be read. Without `keep`, it is not held in memory."""

    def find(
        self, needles: Collection[str], languages: Collection[str] | None = None
    ) -> list[Source]:
        """The files that hold one of the needles, in any letter case."""

    def will_find(self, needles: Collection[str], languages: Collection[str] | None = None) -> None:
        """Start the search for a later `find`, so that it runs beside other work."""

    def directives(self, pattern: str) -> Iterator[tuple[str, str]]:
        """The lines that match, at least, by each path that may be C++. That beats reading them.

        The pattern starts with `#`, and means the same to Python and to PCRE.
        """

    def will_read_directives(self, pattern: str) -> None:
        """Start the search for a later `directives`."""

    def shared[T](self, analyse: Callable[[Tree], T]) -> T:
        """`analyse(self)`, computed once for all rules."""

    def map[File, T](
        self, work: Callable[[File], Iterable[T]], files: Sequence[File]
    ) -> Iterator[T]:
        """Run `work` on each file, on all cores if that pays. Its results must be picklable."""


def unreadable_finding(source: Source, reason: object, offset: int = 0) -> Finding:
    message = f"cannot be migrated: {reason}; mend that, or migrate the file by hand"
    return source.finding(offset, message, [file_group(source.path)])


def guarded[T](work: Callable[[Source], Iterable[T]]) -> Callable[[Source], Sequence[T | Finding]]:
    """`work`, but a file that cannot be understood gives the finding that says why."""

    def attempt(source: Source) -> Sequence[T | Finding]:
        try:
            return list(work(source))
        except Unreadable as reason:
            return [unreadable_finding(source, reason, min(reason.offset, len(source.text)))]
        except RecursionError:
            return [unreadable_finding(source, "its names refer to one another too deeply")]

    return attempt


def by_path[T](tree: Tree, work: Callable[[Source], Iterable[T]]) -> Callable[[str], Iterable[T]]:
    """`work` for a pass over many files, which are then not held in memory."""
    return lambda path: work(source) if (source := tree.read(path, keep=False)) else ()
