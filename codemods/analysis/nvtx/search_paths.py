"""Says whether a legacy include means the toolkit's header, or a copy that the build prefers."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.names import API_FUNCTION
from codemods.analysis.toolkit import is_v3, legacy_name
from codemods.build.conditions import Platform, platforms_of
from codemods.build.files import folder_of
from codemods.build.flags import value_of_flag
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Item, Role, Word
from codemods.build.targets import Targets
from codemods.model.languages import BUILD_LANGUAGES
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.includes import Include, includes_of
from codemods.syntax.cpp.lexer import statements_of

_V3_FOLDER = regex(r"(?<![\w.:-])nvtx3/?(?![\w/.])")
_SHARED_FOLDER = regex(
    r"(?i)inc(?:lude)?s?|lib\w*|bin|x64|win\d*|nv(?:tx|tools).*|cuda.*|common|compat|deps|vendor\w*"
    r"|ext(?:ern\w*)?|(?:3rd|third)[-_]?party|c"
)


class Certainty(Enum):
    NEVER = auto()
    SOMETIMES = auto()
    ALWAYS = auto()


class Copy(NamedTuple):
    """A file of the project that has the legacy header's name."""

    path: str
    certainty: Certainty
    needs_library: bool  # It declares NVTX's functions, as the real header does.


class SearchPaths:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(LikelyGraph)
        self._flow = tree.shared(Flow)
        self._targets = tree.shared(Targets)
        copies = [path for path in tree.paths if "nvtoolsext" in path[-32:].lower()]
        self.headers = [path for path in copies if legacy_name(path.rpartition("/")[2])]
        self._libraries = [path for path in copies if re.search(r"\.(?:lib|a|so[.\d]*)$", path)]
        self.has_dll = any(path.lower().endswith(".dll") for path in copies)
        self.paths_to = cache(self._read_paths_to)

    def copy_for(self, source: Source, include: Include) -> Copy | None:
        """The project's own header that the include may mean."""
        tail = "/" + include.path.lower().rpartition("../")[2]
        copies = [
            Copy(path, self._certainty(source, include, path), self._declares_api(path))
            for path in self.headers
            if f"/{path}".lower().endswith(tail)
        ]
        best = max(copies, key=lambda copy: copy.certainty.value, default=None)
        return best if best and best.certainty is not Certainty.NEVER else None

    def _certainty(self, source: Source, include: Include, copy: str) -> Certainty:
        beside = posixpath.normpath(folder_of(source.path) + include.path)
        if include.delimiter == '"' and beside.lower() == copy.lower():
            return Certainty.ALWAYS
        folder = copy[: -len(include.path.rpartition("../")[2])]
        if items := self.paths_to(folder):
            return self._applies(items, source)
        # No build that is understood names the folder, so only the layout can tell.
        is_built = any(map(self._targets.compiling, self._graph.units_of(source.path)))
        is_owned = not is_v3(copy) and source.path.startswith(_owner(copy))
        if is_owned and not is_built:
            return Certainty.ALWAYS
        return Certainty.SOMETIMES if is_owned else Certainty.NEVER

    def _read_paths_to(self, folder: str) -> list[Item]:
        """The include paths that may lead to one of the project's folders."""
        name = folder.rstrip("/").rpartition("/")[2]
        pattern = rf"(?i)(?<![\w-]){re.escape(name)}/?(?![\w/.-])|-I{re.escape(name)}\b" * bool(
            name
        )
        pattern += "|" * bool(name) + r"-I ?\.(?![\w./])|_SOURCE_DIR\}(?!/)|(?<=[( ])\.(?=[ )])"
        items = self._flow.items_with(re.compile(pattern), self._flow.files.all, Role.INCLUDE_PATH)
        return [item for item in items if _leads_to(item, folder)]

    def _applies(self, items: Iterable[Item], source: Source) -> Certainty:
        """Whether every compilation of the file has one of the include paths."""
        reaches = [(item, self._targets.reach(item)) for item in items]
        sure = [reach for item, reach in reaches if self._is_unconditional(item)]
        units = self._graph.units_of(source.path)
        if sure and all(self._targets.always_gets(unit, sure) for unit in units):
            return Certainty.ALWAYS
        may_get = any(reach.covers(unit) is not False for _, reach in reaches for unit in units)
        return Certainty.SOMETIMES if may_get else Certainty.NEVER

    def _is_unconditional(self, item: Item) -> bool:
        """A condition that the whole target stands under makes no difference to it."""
        makers = (w for t in self._targets.of(item) for w in t.words if w.role is Role.TARGET)
        given = [condition for word in makers for condition in word.statement.conditions]
        return all(each in given or not each.block[1] for each in item.conditions)

    def _declares_api(self, path: str) -> bool:
        header = self._tree.read(path)
        if not header or is_v3(path) or any(is_v3(each.path) for each in includes_of(header)):
            return False
        return bool(
            re.search(rf"{API_FUNCTION}\s*\([^(){{}};]*\)\s*;", header.derive(statements_of))
        )

    @cached_property
    def _v3_paths(self) -> list[Item]:
        """The include paths that make the legacy name mean the toolkit's NVTX3 header."""
        files = self._tree.find(["nvtx3"], BUILD_LANGUAGES)
        items = self._flow.items_with(_V3_FOLDER, files, Role.INCLUDE_PATH, Role.QUERIED)
        return [each for item in items if _comes_first(item) for each in self._as_path(item)]

    def _as_path(self, item: Item) -> Iterator[Item]:
        """A folder in which CMake looks for the header is an include path wherever that goes."""
        if item.role is Role.INCLUDE_PATH:
            yield item
        for word in item.word.statement.words if item.word.command == "find_path" else ():
            if word.role is Role.SEARCHED and legacy_name(word.text):
                uses = self._flow.uses_of_result(Item(word.role, word.text, (word,)))
                yield from (use for use in uses if use.role is Role.INCLUDE_PATH)

    def means_v3(self, source: Source, is_conditional: bool) -> bool:
        """With `is_conditional`, the include is taken to go with an option that adds the path."""
        everywhere = [i for i in self._v3_paths if Platform.LINUX in platforms_of(i.conditions)]
        if not everywhere:
            return False
        certainty = self._applies(everywhere, source)
        is_optional = certainty is Certainty.SOMETIMES and is_conditional and len(everywhere) == 1
        return certainty is Certainty.ALWAYS or (
            is_optional and not self._is_unconditional(everywhere[0])
        )

    def has_library_for(self, source: Source, is_windows: bool) -> bool:
        """Whether the project brings its own copy of the library for this build file."""
        return any(
            path.endswith(".lib") == is_windows
            and (source.path.startswith(_owner(path)) or path.split("/")[-2] in source.text)
            for path in self._libraries
        )


def v3_folders(word: Word) -> list[Word]:
    """The folders named `nvtx3` that the word's statement has."""
    others = (w for w in word.statement.words if w != word and w.role is not Role.PRINTED)
    return [w for w in others if re.search(r"\bnvtx3/?$", w.text)]


def finds_v3_header(word: Word) -> bool:
    """Whether the word has the legacy header's name, but is looked for in NVTX3's folder first."""
    folders = v3_folders(word) if legacy_name(word.text) else ()
    return any(_comes_first(Item(each.role, each.text, (each,))) for each in folders)


def _comes_first(item: Item) -> bool:
    """Whether the `nvtx3` folder is searched before its parent, which has the legacy header."""
    word = item.route[0]
    parent = value_of_flag(word.text).rstrip("/").removesuffix("nvtx3").rstrip("/")
    earlier = [value_of_flag(w.text) for w in word.statement.words if w.start < word.start]
    is_late = "SYSTEM" in earlier or word.text.startswith(("-isystem", "-idirafter"))
    # CMake tries a folder with each suffix before it tries the folder itself.
    return not is_late and not (parent and parent in (each.rstrip("/") for each in earlier))


def _leads_to(item: Item, folder: str) -> bool:
    spelled = value_of_flag(item.text).replace("\\", "/").lower()
    base = folder_of(item.route[0].source.path)
    if re.match(r"\x01(?:cmake|project)_source_dir\x02", spelled) and "/" not in spelled:
        return not folder
    here = posixpath.normpath(base.lower() + REFERENCE.sub(".", spelled, count=1).lstrip("/"))
    if f"{here}/".removeprefix("./") == folder.lower() and not re.search("cuda.*\x02", spelled):
        return True
    tail = re.split(r"\x02|\.\./", spelled)[-1].strip("./")
    is_telling = tail and not re.fullmatch(r"(?:include|inc)(?:/nvtx3)?", tail)
    return bool(is_telling) and f"/{folder}".lower().endswith(f"/{tail}/")


def _owner(path: str) -> str:
    """The folder whose code a copy at `path` most likely serves."""
    folders = path.split("/")[:-1]
    while folders and _SHARED_FOLDER.fullmatch(folders[-1]):
        folders.pop()
    return "".join(folder + "/" for folder in folders)
