"""Which of a library's Python names a project's references stand for."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemods.model.moves import PYTHON_KINDS, Kind, Move, Moves
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.model.words import words_in
from codemods.syntax.python_imports import Alias, Dotted, Import, binders_of, dotted, imports_of
from codemods.syntax.python_modules import Modules, package_of
from codemods.syntax.python_references import Reference


class Origin(NamedTuple):
    """The start of a reference that stands for a name of the library."""

    statement: Import
    alias: Alias
    length: int  # how many parts of the reference that takes
    target: Dotted

    @property
    def is_top_package(self) -> bool:
        """Whether it is written from the top, after `import a` or `import a.b`."""
        is_plain = self.statement.module is None and not self.alias.as_name
        return is_plain and self.target == self.alias.name[:1]

    def path_of(self, parts: Dotted) -> Dotted:
        return (*self.target, *parts[self.length :])


class Followed(NamedTuple):
    """A name after the moves. `move` is that of the shortest start of it that says all."""

    move: Move
    length: int
    new: Dotted | None


class PythonNames:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.moves = tree.options.moves or Moves()
        self.modules = Modules(tree.paths, tree.read)
        kinds = (*PYTHON_KINDS, Kind.ATTRIBUTE, Kind.KEYWORD)
        entries = [move for move in self.moves.entries if move.kind in kinds]
        self.packages = {move.old.partition(".")[0] for move in entries}
        self.old_words = {move.last for move in entries if move.kind in PYTHON_KINDS}
        self._olds = {dotted(move.old) for move in entries if move.kind in PYTHON_KINDS}

    def sources(self, words: Collection[str]) -> list[Source]:
        """The Python files that hold one of the words, and are not a copy of the library."""
        paths = (p for p in self.tree.paths if words and p.endswith((".py", ".pyi")))
        own = (p for p in paths if not self._is_library(p))
        found = (source for source in map(self.tree.read, own) if source)
        return [source for source in found if not words_in(source.text).isdisjoint(words)]

    def _is_library(self, path: str) -> bool:
        module = self.modules.names.get(path, ())
        return (
            bool(module) and module[0] in self.packages and self.modules.package(module[:1]) != ()
        )

    def package(self, source: Source) -> Dotted:
        return package_of(source.path, self.modules.names.get(source.path, ()))

    def follow(self, path: Dotted) -> Followed | None:
        lengths = [n for n in range(1, len(path) + 1) if path[:n] in self._olds]
        whole = self.moves.follow(Kind.PYTHON, ".".join(path)) if lengths else None
        for length in range(lengths[-1], len(path) + 1) if whole else ():
            move = self.moves.follow(Kind.PYTHON, ".".join(path[:length]))
            new = (*dotted(move.new), *path[length:]) if move and move.new else None
            if whole and move and (new and ".".join(new)) == whole.new:
                return Followed(move, length, new)
        return None

    def after(self, path: Dotted) -> Dotted | None:
        """The path once the moves are made, unless it is gone."""
        found = self.follow(path)
        return found.new if found else path

    def origin(
        self, source: Source, statement: Import, alias: Alias, parts: Dotted
    ) -> Origin | None:
        """`parts` is a reference whose first name the import binds."""
        target = statement.target(alias, self.package(source))
        length = 1
        if alias.name == ("*",):
            target = (*target[:-1], parts[0])
        if target[0] not in self.packages and self.modules.has(target[:1]):
            # The project's own modules may pass the library's names on.
            thing = self.modules.resolve(target)
            while thing and not self.modules.is_foreign(thing) and length < len(parts):
                thing, length = self.modules.member(thing, parts[length]), length + 1
            target = thing.module if thing and self.modules.is_foreign(thing) else ("",)
        return Origin(statement, alias, length, target) if target[0] in self.packages else None

    def origins(self, source: Source, reference: Reference) -> Iterator[Origin | None]:
        """One for each import that may bind the reference. None stands for any other library's."""
        is_free = not reference.imports and not reference.is_rebound
        for statement in source.derive(imports_of):
            for alias in statement.aliases:
                if statement.start in reference.imports:
                    if statement.local(alias) == reference.parts[0]:
                        yield self.origin(source, statement, alias, reference.parts)
                elif is_free and alias.name == ("*",):
                    origin = self.origin(source, statement, alias, reference.parts)
                    yield from [origin] if origin else ()

    def paths_of(self, source: Source, reference: Reference) -> list[Dotted]:
        """The names of the library that a reference may stand for."""
        origins = filter(None, self.origins(source, reference))
        return [origin.path_of(reference.parts) for origin in origins]

    def paths_anywhere(self, source: Source, parts: Dotted) -> list[Dotted]:
        """What any of the file's imports would make of a dotted name, whatever its scope."""
        binders = source.derive(binders_of)
        items = (*binders.get(parts[0], ()), *binders.get("*", ()))
        origins = (self.origin(source, statement, alias, parts) for statement, alias in items)
        return [origin.path_of(parts) for origin in origins if origin]

    def imported_paths(self, source: Source) -> Iterator[tuple[Import, Alias, Dotted]]:
        """Each import item that names something of the library directly."""
        for statement in source.derive(imports_of):
            for alias in statement.aliases:
                path = (*statement.source(self.package(source)), *alias.name)
                if path[0] in self.packages and not (statement.module or "").startswith("."):
                    yield statement, alias, path


def any_word(words: Collection[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, sorted(words))) or '(?!)'})\b"
