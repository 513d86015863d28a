"""Which build files make up one build, and so share their variables."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from codemods.model.languages import (
    AUTOCONF,
    CMAKE,
    MAKE,
    MESON,
    MSBUILD,
    PYTHON,
    SHELL,
    STARLARK,
    is_compiled,
    language_of,
    may_be_linking,
)
from codemods.model.prefixes import folders_of, nearest
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree

# Each folder of such a build has one file of this name.
_FOLDER_FILES = {CMAKE: "CMakeLists.txt", MESON: "meson.build"}
_INCLUDE = {
    MAKE: regex(r"^[ \t]*-?s?include[ \t]+([^#\n]+)", re.M),
    SHELL: regex(r"^[ \t]*(?:source|\.)[ \t]+([^#;\n]+)", re.M),
}
_PYTHON_BUILD = regex(r"(?i)(?:^|/)(?:\w*(?:setup|build|configure|make)\w*\.py|scons\w+)$")
# A path that leaves the folder, unless it leads to headers or libraries.
_WAY_OUT = regex(r"\.\.(?<![\w./,]\.\.)(?:/\.\.)*(?:/(?!lib|inc|build)[\w-][\w.-]*|/?(?=[\s:)]))")
_MODULE = regex(r'(include|package|INCLUDE|PACKAGE)\s*\(\s*"?(?:[^()\s]*/)?([\w-]+)')
_EXPANSION = regex(r"\$\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}|\$\w+|@\w+@")


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def system_of(source: Source) -> str:
    """CMake's presets set its variables, so they belong to it."""
    return CMAKE if source.path.endswith("Presets.json") else source.language


class Build:
    """Files that share their variables. It is hashed by identity, which is quick."""

    def __init__(self, files: Iterable[Source]) -> None:
        self._files = list(files)
        self.matching = cache(self._matching)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._files)

    def _matching(self, pattern: str) -> list[Source]:
        return [source for source in self._files if re.search(pattern, source.text)]


class BuildFiles:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.related = cache(self._related)
        self.folders = cache(self._folders)
        self._includes = cache(self._read_includes)
        self._folder_build = cache(self._files_of_folder_build)
        self._builds: dict[frozenset[Source], Build] = {}
        self.scopes = cache(self._scopes)
        self._module_includers = cache(self._read_module_includers)
        self._below = cache(self._files_below)

    @cached_property
    def _by_language(self) -> dict[str | None, list[str]]:
        paths: dict[str | None, list[str]] = defaultdict(list)
        for path in self._tree.paths:
            paths[language_of(path)].append(path)
        return paths

    def of_language(self, *languages: str) -> list[Source]:
        paths = (path for language in languages for path in self._by_language.get(language, ()))
        return list(filter(None, map(self._tree.read, paths)))

    @cached_property
    def all(self) -> list[Source]:
        """Of Python's files, only those that are named for a build count."""
        python = [p for p in self._by_language[PYTHON] if _PYTHON_BUILD.search(p)]
        others = self.of_language(CMAKE, MAKE, SHELL, AUTOCONF, MESON, MSBUILD, STARLARK)
        return [*others, *filter(None, map(self._tree.read, python))]

    def holding(self, *needles: str) -> list[Source]:
        """The build files with one of these strings, which are found far sooner than a pattern."""
        return [source for source in self.all if any(map(source.text.__contains__, needles))]

    def _files_below(self, folder: str, *languages: str) -> list[Source]:
        return [source for source in self.of_language(*languages) if source.path.startswith(folder)]

    def root_of(self, source: Source) -> str:
        """The outermost folder of a CMake, Meson or autotools build."""
        name = _FOLDER_FILES.get(system_of(source), "configure.ac")
        roots = [folder for folder in folders_of(source.path) if folder + name in self._tree.paths]
        return roots[-1] if roots else ""

    def _related(self, source: Source) -> Build:
        """The files that may read a variable of this one, or set one for it."""
        system, root = system_of(source), self.root_of(source)
        if system in _FOLDER_FILES:
            files = self._folder_build(root, system)
        elif system == AUTOCONF or source.path.endswith((".in", ".am")):
            files = self._below(root, AUTOCONF, MAKE)
        elif system in _INCLUDE:
            files = self._closure(self._tops(source), self._includes)
            if re.search(r"(?m)^\s*export\b", source.text):
                files += self._below(self.folders(source)[0], MAKE)
        else:
            files = []
        key = frozenset([source, *files])
        if key not in self._builds:
            self._builds[key] = Build(sorted(key, key=lambda each: each.path))
        return self._builds[key]

    def _files_of_folder_build(self, root: str, system: str) -> list[Source]:
        """A module that lies in no build's folder may be shared by all."""
        modules = (
            s for s in self.of_language(system) if not s.path.endswith(_FOLDER_FILES[system])
        )
        shared = [module for module in modules if not self.root_of(module)]
        is_one_build = self._tree.exists(_FOLDER_FILES[system])
        return self._below(root, system) + ([] if is_one_build else shared)

    def _tops(self, source: Source) -> list[Source]:
        """The file, and all that include it."""
        return self._closure([source], lambda each: self._includers(each.language).get(each, ()))

    @staticmethod
    def _closure(
        start: Iterable[Source], step: Callable[[Source], Iterable[Source]]
    ) -> list[Source]:
        found = dict.fromkeys(start)
        pending = list(found)
        while pending:
            fresh = [each for each in step(pending.pop()) if each not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return list(found)

    @cached_property
    def _includers_by_language(self) -> dict[str, dict[Source, list[Source]]]:
        return {}

    def _includers(self, language: str) -> dict[Source, list[Source]]:
        if language not in self._includers_by_language:
            includers = self._includers_by_language[language] = defaultdict(list)
            for source in self.of_language(language) if language in _INCLUDE else ():
                for included in self._includes(source):
                    includers[included].append(source)
        return self._includers_by_language[language]

    def _read_includes(self, source: Source) -> list[Source]:
        lines = (
            _INCLUDE[source.language].findall(source.text) if source.language in _INCLUDE else []
        )
        spelled = (name for line in lines for name in _EXPANSION.sub("*", line).split())
        paths = (path for name in spelled for path in self._resolve(source, name.strip("\"'")))
        return list(filter(None, map(self._tree.read, dict.fromkeys(paths))))

    def _resolve(self, source: Source, spelled: str) -> Iterable[str]:
        """`*` stands for whatever a variable holds."""
        beside = posixpath.normpath(folder_of(source.path) + spelled)
        name = spelled.rpartition("/")[2]
        if "*" not in name:
            tail = re.split(r"\*|\.\./", spelled)[-1].lstrip("./")
            named = self._tree.named(name) or self._tree.named(f"{name}.in")
            fitting = [path for path in named if path.removesuffix(".in").endswith(tail)]
            return [beside] if beside in named else nearest(fitting, source.path)
        folder = re.split(r"\*|\.\./", spelled.rpartition("/")[0])[-1].strip("./")
        candidates = self._by_language[source.language] + (
            self._by_language[None] if folder else []
        )
        return [
            path
            for path in candidates
            if fnmatchcase(f"/{path}", f"*/{folder}/{name}" if folder else f"*/{name}")
            and not _is_makefile(path)
            and may_be_linking(path)
        ]

    def _folders(self, source: Source) -> list[str]:
        """A guess at the folders whose code the file builds, where nothing says more."""
        system = system_of(source)
        if system in _FOLDER_FILES and not source.path.endswith(_FOLDER_FILES[system]):
            return self._folders_of_module(source)
        tops = self._tops(source) if system in _INCLUDE else [source]
        return list(dict.fromkeys(self._with_code(top.path) for top in tops))

    def folders_named_by(self, source: Source) -> list[str]:
        """The folders outside its own that a Makefile or a script has paths to."""
        tops = self._tops(source) if source.language in _INCLUDE else []
        ways = ((top, way) for top in tops for way in _WAY_OUT.findall(top.text))
        places = (posixpath.normpath(folder_of(top.path) + way) + "/" for top, way in ways)
        return [place.removeprefix("./") for place in places if not place.startswith("..")]

    def _folders_of_module(self, source: Source) -> list[str]:
        """A module that nothing is seen to include belongs to the nearest folder of the build."""
        lists = (f for f in folders_of(source.path) if f + "CMakeLists.txt" in self._tree.paths)
        scopes = self.scopes(source) or [next(lists, self.root_of(source))]
        return list(dict.fromkeys(self._with_code(folder + "CMakeLists.txt") for folder in scopes))

    def _scopes(self, source: Source) -> list[str]:
        """The folders in whose scope CMake runs the file. Empty where that is not known."""
        includers = self._module_includers(self.related(source))

        def step(each: Source) -> Iterable[Source]:
            stem = each.path.rpartition("/")[2].partition(".")[0]
            return () if stem == "CMakeLists" else includers.get(stem, ())

        tops = self._closure([source], step)
        is_known = all(step(each) or each.path.endswith("CMakeLists.txt") for each in tops)
        return [folder_of(t.path) for t in tops if is_known and t.path.endswith("CMakeLists.txt")]

    @staticmethod
    def _read_module_includers(build: Build) -> dict[str, list[Source]]:
        includers = defaultdict(list)
        for source in build:
            for command, name in _MODULE.findall(source.text):
                includers["Find" * (command.lower() == "package") + name].append(source)
        return includers

    def _with_code(self, path: str) -> str:
        """A build file with no code below it builds the code further up."""
        return next((f for f in folders_of(path) if f in self._folders_with_code), "")

    @cached_property
    def _folders_with_code(self) -> set[str]:
        direct = {path.rpartition("/")[0] + "/" for path in self._tree.paths if is_compiled(path)}
        return {folder for each in direct for folder in folders_of(each)}


def _is_makefile(path: str) -> bool:
    return path.rpartition("/")[2].lower() in ("makefile", "gnumakefile")
