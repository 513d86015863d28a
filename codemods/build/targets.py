"""Which targets a build has, which files each compiles, and which others it links."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from codemods.build.bounds import Bounds
from codemods.build.files import Build, folder_of
from codemods.build.flags import role_of_flag
from codemods.build.flow import Flow
from codemods.build.model import COMPUTED, OPEN, Item, Role, Word
from codemods.build.naming import NamedFiles, library_files
from codemods.build.readers import statements_of
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, MAKE, MESON, MSBUILD, SHELL
from codemods.model.prefixes import shared_length
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree

_INPUT_ROLES = (Role.SOURCE, Role.LIBRARY, Role.ARGUMENT, Role.STORED)
_WITH_TARGETS = (CMAKE, MAKE, MESON, MSBUILD, SHELL)
_MAX_MAKERS = 10
_LIBRARY_NAME = regex(r"lib([\w+-]+)\.|add_library\s*\(\s*([\w+-]+)\s")
_MAY_HOLD_SOURCES = regex(r"(?i)\x01(?:[?\d@*]|[^\x02]*(?:src|source|obj|file)[^\x02]*)\x02")


class Target:
    def __init__(self, name: str) -> None:
        self.name = name
        self.words: list[Word] = []

    @cached_property
    def is_made(self) -> bool:
        return any(word.role in (Role.TARGET, Role.SOURCE) for word in self.words)


class Inputs(NamedTuple):
    files: frozenset[str]
    dependencies: frozenset[Target]
    is_complete: bool  # False where some sources are computed in a way that is not followed


class Reach(NamedTuple):
    """The files that an item of the build applies to."""

    files: frozenset[str] = frozenset()
    guessed_folders: frozenset[str] = frozenset()
    targets: frozenset[Target] = frozenset()

    def covers(self, path: str) -> bool | None:
        """None where only the guess from folders says so."""
        return path in self.files or (
            None if path.startswith(tuple(self.guessed_folders)) else False
        )


class Targets:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._files = self._flow.files
        self._in_file = cache(self._read)
        self._in_build = cache(self._targets_of_build)
        self.reach = cache(self._reach)
        self._making = cache(self._targets_making)
        self._by_file_name = cache(self._made_by_file_name)
        self._beside = cache(self._targets_beside)
        self._named_by = NamedFiles(tree).of
        self._bounds = cache(partial(Bounds, self._files))
        self.inputs = cache(self._inputs)
        self._given_by = cache(self._inputs_of_word)
        self._prerequisites = cache(self._prerequisites_in)
        self._consumers = cache(self._consumers_in)

    def _read(self, source: Source) -> dict[str, list[Word]]:
        """The file's words, by the name of the target that they are for."""
        words: dict[str, list[Word]] = defaultdict(list)
        try:
            statements = (each for each in statements_of(source) if each.may_concern_target())
            for word in (word for statement in statements for word in statement.words):
                for name in self._names(word):
                    words[name].append(word)
        except Unreadable:
            return {}
        return words

    def _names(self, word: Word) -> list[str]:
        if OPEN not in word.target:
            return [word.target] if word.target else []
        return self._flow.values(word, word.target) or [word.target]

    def _targets_of_build(self, files: Build) -> dict[str, Target]:
        targets: dict[str, Target] = {}
        for source in files:
            for name, words in self._in_file(source).items():
                targets.setdefault(name, Target(name)).words += words
        return targets

    def beside(self, word: Word) -> dict[str, Target]:
        """The targets of the build that the word is part of."""
        return self._beside(word.source)

    def _targets_beside(self, source: Source) -> dict[str, Target]:
        return self._in_build(self._files.related(self._tree.read(source.path) or source))

    def of(self, item: Item) -> list[Target]:
        """Empty for an item that applies to a whole folder."""
        word = item.word
        own = next((w for w in item.route if w.target and w.role is Role.STORED), word)
        word = word if word.target and own.source.language == CMAKE else own
        found = [self.beside(word)[name] for name in self._names(word) if name in self.beside(word)]
        # A CMake target that nothing is seen to make may be any of the folder's.
        is_known = word.source.language != CMAKE or all(each.is_made for each in found)
        return found if is_known else []

    def _inputs(self, target: Target) -> Inputs:
        parts = [self._given_by(word) for word in target.words if word.role in _INPUT_ROLES]
        return Inputs(
            frozenset().union(*(part.files for part in parts)),
            frozenset().union(*(part.dependencies for part in parts)) - {target},
            all(part.is_complete for part in parts),
        )

    def _inputs_of_word(self, word: Word) -> Inputs:
        """A word in a function may be part of thousands of targets, so it is read only once."""
        files: set[str] = set()
        dependencies: set[Target] = set()
        is_complete = True
        for value in self._flow.values(word):
            found = self._dependencies(word, value)
            dependencies.update(found)
            is_library = word.role is Role.LIBRARY and role_of_flag(value) is not Role.SOURCE
            paths = self._named_by(folder_of(word.source.path), value, is_library)
            files.update(paths)
            if not (is_library or paths or found) and _may_be_sources(word, value):
                is_complete = False
        return Inputs(frozenset(files), frozenset(dependencies), is_complete)

    def _dependencies(self, word: Word, value: str) -> list[Target]:
        targets = self.beside(word)
        if value in targets:
            return [targets[value]]
        is_library = role_of_flag(value) is Role.LIBRARY
        return (
            [
                t
                for name in library_files(value)
                for t in self._making(name, folder_of(word.source.path))
            ]
            if is_library
            else []
        )

    def _targets_making(self, file: str, here: str) -> list[Target]:
        """A library may be made by another build, such as the Makefile of another folder."""
        name = file.removeprefix("lib").partition(".")[0]
        # A tree of many generated projects has as many libraries of one name, so take the nearest.
        sources = sorted(
            self._naming_libraries.get(name, ()),
            key=lambda source: -shared_length(source.path, here),
        )[:_MAX_MAKERS]
        builds = dict.fromkeys(map(self._files.related, sources))
        named = (self._by_file_name(build) for build in builds)
        return [t for each in named for key in (file, name) for t in each.get(key, ())]

    @cached_property
    def _naming_libraries(self) -> dict[str, list[Source]]:
        """The build files that may make a library, by its name."""
        sources = defaultdict(list)
        for source in self._files.of_language(*_WITH_TARGETS):
            for name in {"".join(each) for each in _LIBRARY_NAME.findall(source.text)}:
                sources[name].append(source)
        return sources

    def makes_library(self, name: str) -> bool:
        """Whether one of the project's builds makes a library of this name."""
        return bool(self._making(f"lib{name}.a", "") or self._making(f"lib{name}.so", ""))

    def _made_by_file_name(self, build: Build) -> dict[str, list[Target]]:
        made = defaultdict(list)
        for target in (each for each in self._in_build(build).values() if each.is_made):
            made[target.name.rpartition("/")[2]].append(target)
        return made

    def _consumers_in(self, build: Build) -> dict[Target, list[Target]]:
        consumers = defaultdict(list)
        linked = cache(
            lambda w: {t for v in self._flow.values(w) for t in self._dependencies(w, v)}
        )
        for target in self._in_build(build).values():
            links = (w for w in target.words if w.role in (Role.LIBRARY, Role.STORED))
            for dependency in set().union(*map(linked, links)):
                consumers[dependency].append(target)
        return consumers

    def may_reach(self, item: Item, path: str) -> bool:
        """Whether `reach` may cover the file. Folders often tell, without reading any target."""
        source = self._tree.read(item.word.source.path) or item.word.source
        is_for_folder = not any(w.target and w.statement.may_concern_target() for w in item.route)
        if is_for_folder and path.startswith(tuple(self._files.folders(source))):
            return True
        if not self._bounds(self._files.related(source)).may_take(path):
            return False
        return self.reach(item).covers(path) is not False

    def _reach(self, item: Item) -> Reach:
        """The files that are compiled with the item or, for a library, linked with it."""
        word, targets = item.word, self.of(item)
        source = self._tree.read(word.source.path) or word.source
        folders = set() if targets else set(self._files.folders(source))
        if not targets:
            inside = tuple(folders)
            targets = [
                t for t in self.beside(word).values() if t.words[0].source.path.startswith(inside)
            ]
        is_link = item.role in (Role.LIBRARY, Role.QUERIED)
        written = source.text[word.statement.start : word.statement.end]
        is_inherited = is_link or (not folders and re.search("PUBLIC|INTERFACE|ependency", written))
        if source.language in (CMAKE, MESON) and is_inherited:
            consumers = self._consumers(self._files.related(source))
            targets = _closure(targets, lambda target: consumers.get(target, ()))
        if is_link or source.language not in (CMAKE, MESON):
            targets = _closure(targets, lambda target: self.inputs(target).dependencies)
        files = frozenset(path for target in targets for path in self.inputs(target).files)
        if source.language == MAKE and not is_link and (suffixes := _implicit_suffixes(targets)):
            named = self._prerequisites(self._files.related(source))
            files |= {path for path in named if path.endswith(suffixes)}
        for target in targets:
            if not files or not self.inputs(target).is_complete or "%" in target.name:
                folders.update(self._folders_of(target))
        if is_link and folders:
            folders.update(self._files.folders_named_by(source))
        return Reach(files, frozenset(folders), frozenset(targets))

    def _prerequisites_in(self, build: Build) -> set[str]:
        """The files that the rules depend on, as sources or through their objects."""
        words = (word for target in self._in_build(build).values() for word in target.words)
        return {path for w in words if w.role is Role.SOURCE for path in self._given_by(w).files}

    @cached_property
    def _by_file(self) -> dict[str, list[Target]]:
        """This reads every build file that may compile something."""
        builds = {self._files.related(s) for s in self._files.all if s.language in _WITH_TARGETS}
        by_file = defaultdict(list)
        for target in (each for files in builds for each in self._in_build(files).values()):
            for path in self.inputs(target).files:
                by_file[path].append(target)
        return by_file

    def files_of(self, source: Source) -> set[str]:
        """The files that the targets of this build file name."""
        targets = self._in_build(self._files.related(source))
        return {path for name in self._in_file(source) for path in self.inputs(targets[name]).files}

    def compiling(self, path: str) -> Sequence[Target]:
        """The targets that name the file."""
        return self._by_file.get(path, ())

    def always_gets(self, path: str, reaches: Sequence[Reach], language: str | None = None) -> bool:
        """Whether each target that names the file, in builds of this language, is in a reach."""
        if targets := [
            t for t in self.compiling(path) if language in (None, t.words[0].source.language)
        ]:
            reached = {id(w.statement) for r in reaches for t in r.targets for w in t.words}
            named = [t for t in targets if any(w.role is not Role.TARGET for w in t.words)]
            return all(any(id(word.statement) in reached for word in t.words) for t in named)
        return any(reach.covers(path) is None for reach in reaches)

    def _folders_of(self, target: Target) -> Iterator[str]:
        """Only the files that name its sources count, and not those that set its flags."""
        naming = [w for w in target.words if w.role in (Role.SOURCE, Role.TARGET)] or target.words
        for path in {word.source.path for word in naming}:
            yield from self._files.folders(source) if (source := self._tree.read(path)) else ()


def _closure(start: Iterable[Target], step: Callable[[Target], Iterable[Target]]) -> list[Target]:
    found = list(start)
    seen = set(found)
    for target in found:
        fresh = [each for each in step(target) if each not in seen]
        seen.update(fresh)
        found += fresh
    return found


def _implicit_suffixes(targets: Iterable[Target]) -> tuple[str, ...]:
    """What rules such as `%.o: %.c` and `.c.o:` compile. They take a file from any folder."""
    forms = {Role.SOURCE: r"%(\.\w+)", Role.TARGET: r"(\.\w+)\.\w+"}
    words = (word for target in targets for word in target.words if word.role in forms)
    return tuple({m[1] for word in words if (m := re.fullmatch(forms[word.role], word.text))})


def _may_be_sources(word: Word, value: str) -> bool:
    if word.role is Role.SOURCE:
        return OPEN in value or role_of_flag(value) is Role.SOURCE
    is_flag = value.startswith("-")
    is_source = role_of_flag(value) is Role.SOURCE
    return not is_flag and (is_source or value == COMPUTED or bool(_MAY_HOLD_SOURCES.search(value)))
