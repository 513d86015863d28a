"""Which units may see a header. A doubtful include counts, so that no user is overlooked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from codemods.build.files import BuildFiles
from codemods.model.languages import CPP, UNIT_SUFFIXES, is_unit, language_by_name
from codemods.model.prefixes import folders_of, nearest
from codemods.model.regex import regex
from codemods.model.source import Source, as_display_text
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph, Node

_DIRECTIVE = r"#[ \t]*(?:include|import)[ \t]*"
_INCLUDE = regex(rf'{_DIRECTIVE}([<"])([^>"\n]+)')
_UNIT_SUFFIX = "|".join(map(re.escape, UNIT_SUFFIXES))
_INCLUDE_OF_UNIT = rf'{_DIRECTIVE}[<"].*\.(?i:{_UNIT_SUFFIX})[>"]'
_INCLUDE_PATHS = regex(r"(?:-I ?|include_directories ?\()((?<=\()[^()]*|(?:\$\(\w+\)|[\w${}./-])+)")
_TEMPLATE_SUFFIXES = (".in", ".cmake", ".tpl")
# A project's file of one of these names is seldom what an angled include means.
_SYSTEM_HEADER = regex(
    r"\w+|(?:std\w+|strings?|time|math|errno|limits|unistd|assert|cuda\w*|mpi|omp|signal|float)\.h"
)


def _spelled_in(text: str) -> list[tuple[str, str]]:
    """Each delimiter and path. An include in a comment does no harm, so none is lexed."""
    found = _INCLUDE.findall(text)
    if (paths := "".join([path for _, path in found])).isascii() and "\\" not in paths:
        return found
    return [(delimiter, as_display_text(path).replace("\\", "/")) for delimiter, path in found]


def _includes_in(source: Source) -> list[tuple[str, str]]:
    return _spelled_in(source.text) if source.language == CPP else []


def _first_opening(text: str) -> int:
    """Where a brace or a macro may first open a scope, or the end of the text."""
    end = len(text)
    for sign in ("{", "NAMESPACE", "BEGIN"):
        end = at if (at := text.find(sign, 0, end)) >= 0 else end
    return end


def will_ask_for_includers(tree: Tree, paths: Collection[str]) -> None:
    """Start the search that `LikelyGraph.includers` will need for these files."""
    if paths:
        are_units = all(map(is_unit, paths))
        tree.will_read_directives(_INCLUDE_OF_UNIT if are_units else _INCLUDE.pattern)


class LikelyGraph(IncludeGraph):
    """It also finds a header's template, and a header on disk that the project does not list."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._guessed: dict[tuple[str, str, str], str | None] = {}
        self.units_of = cache(self._units_of)

    def resolve(self, includer: str, spelled: str, delimiter: str = '"') -> str | None:
        if "nvtoolsext" in spelled.lower():
            return None  # The build's search paths decide what this one means.
        key = (includer.rpartition("/")[0], spelled, delimiter)
        if key not in self._guessed:
            found = super().resolve(includer, spelled, delimiter)
            self._guessed[key] = found or self._guess(includer, spelled, delimiter)
        return self._guessed[key]

    def _guess(self, includer: str, spelled: str, delimiter: str) -> str | None:
        if delimiter == "<" and _SYSTEM_HEADER.fullmatch(spelled):
            return None
        name = spelled.rpartition("/")[2]
        tail = "/" + spelled.rpartition("../")[2].removeprefix("./")
        for suffix in ("", *_TEMPLATE_SUFFIXES):
            named = self.tree.named(name + suffix)
            if fitting := [path for path in named if suffix or f"/{path}".endswith(tail)]:
                return nearest(fitting, includer)[0]
        folders = [next(folders_of(includer)), ""] * (delimiter == '"') + self._unlisted_folders
        places = (posixpath.normpath(folder + spelled) for folder in folders)
        return next(
            (p for p in places if not p.startswith(("..", "/")) and self.tree.exists(p)), None
        )

    @cached_property
    def _unlisted_folders(self) -> list[str]:
        """The include paths that are on disk but hold none of the project's files."""
        named = {
            posixpath.normpath(folder + path.lstrip("/")) + "/"
            for build in self.tree.shared(BuildFiles).holding("-I", "include_directories")
            for paths in _INCLUDE_PATHS.findall(build.text)
            for path in re.sub(r"\$[({]\w+[)}]", "", paths).split()
            for folder in (next(folders_of(build.path)), "")
            if not path.isupper()
        }
        direct = {path.rpartition("/")[0] + "/" for path in self.tree.paths}
        unlisted = named.difference(*map(folders_of, direct))
        return sorted(f for f in unlisted if not f.startswith(".") and self.tree.exists(f))

    @cached_property
    def _includes_by_name(self) -> dict[str, list[tuple[str, str, str]]]:
        return self._read_includes(_INCLUDE.pattern)

    def _read_includes(self, pattern: str) -> dict[str, list[tuple[str, str, str]]]:
        includes = defaultdict(list)
        for path, text in self.tree.directives(pattern):
            if (found := _spelled_in(text)) and self._is_cpp(path):
                for delimiter, spelled in found:
                    includes[spelled.rpartition("/")[2]].append((path, spelled, delimiter))
        return includes

    def _is_cpp(self, path: str) -> bool:
        """A name without a suffix may as well be a script's or a document's."""
        if language := language_by_name(path):
            return language == CPP
        source = self.tree.read(path)
        return bool(source and source.language == CPP)

    def _included(self, node: Node) -> list[Node]:
        if isinstance(node, str):
            return []
        return [
            self._target(node, path, delimiter) for delimiter, path in node.derive(_includes_in)
        ]

    def may_nest(self, path: str, headers: Collection[str]) -> bool:
        """Whether an open brace or a macro for a namespace comes before an include of a header."""
        source = self.tree.read(path)
        later = _spelled_in(source.text[_first_opening(source.text) :]) if source else []
        return any(self.resolve(path, spelled, mark) in headers for mark, spelled in later)

    def includers(self, path: str) -> Sequence[str]:
        if is_unit(path) and "_includes_by_name" not in vars(self):
            return self._includers_of_units.get(path, ())
        if path.endswith(_TEMPLATE_SUFFIXES):
            super().includers(path.rpartition(".")[0])
        return super().includers(path)

    @cached_property
    def _includers_of_units(self) -> dict[str | None, list[str]]:
        """Few files include a unit, so a search for them beats listing every include."""
        found = defaultdict(list)
        for name, includes in self._read_includes(_INCLUDE_OF_UNIT).items():
            for include in includes if is_unit(name) else ():
                found[self.resolve(*include)].append(include[0])
        return found

    def _units_of(self, path: str) -> list[str]:
        """The units that the file is part of. A header that none includes stands for itself."""
        return sorted(filter(is_unit, self.users([path]))) or [path]

    def files_of(self, unit: str) -> Iterable[Source]:
        """The unit's own file, and the project's headers that it reaches."""
        source = self.tree.read(unit)
        if not source or source.language != CPP:
            return [source] if source else []
        return (node for node in self.members(self.reach(source)) if isinstance(node, Source))
