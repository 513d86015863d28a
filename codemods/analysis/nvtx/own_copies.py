"""Says whether a legacy name in a build means something that the project provides itself."""

from functools import cache

from codemods.analysis.nvtx.mentions import Mention, is_cmake_module
from codemods.analysis.nvtx.names import CMAKE_VARIABLE, LEGACY, Form
from codemods.analysis.nvtx.search_paths import SearchPaths
from codemods.analysis.nvtx.usage import Usage
from codemods.build.conditions import Platform, platforms_of
from codemods.build.files import Build
from codemods.build.flow import Flow
from codemods.build.model import Role, Word
from codemods.model.languages import CMAKE
from codemods.model.regex import regex
from codemods.model.tree import Tree

_IN_OTHER_FOLDER = regex(r"(?i)/(?![\w.-]*(?:inc|cuda|nv[tc]|\.\.))[\w.-]+/nvToolsExt\w*\.h$")


class OwnCopies:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._own_targets = cache(self._read_own_targets)

    def explains(self, mention: Mention) -> str | None:
        word, form = mention.word, mention.form
        if form is Form.VARIABLE:
            setters = self._flow.setters(word, CMAKE_VARIABLE)
            return "a variable that the project sets itself" if any(map(_is_own, setters)) else None
        if form in (Form.TARGET, Form.NAME) and self._is_own_target(word):
            return "a target that the project defines itself"
        if word.role is Role.PACKAGE and self._tree.named(f"Find{word.text}.cmake"):
            return "a module of the project's own"
        paths = self._tree.shared(SearchPaths)
        if _IN_OTHER_FOLDER.search(word.text):
            return "a copy in a folder that no toolkit has"
        if form is Form.HEADER:
            is_own = paths.headers and not self._tree.shared(Usage).origins
            return "the project's own copy of the header" if is_own else None
        source = self._tree.read(word.source.path) or word.source
        is_own_library = paths.has_library_for(source, form is Form.WINDOWS)
        return "the project's own copy of the library" if is_own_library else None

    def _is_own_target(self, word: Word) -> bool:
        if word.source.language != CMAKE or word.role is Role.SEARCHED:
            return False
        targets = self._own_targets(self._flow.files.related(word.source))
        return word.text.removeprefix("-l") in targets

    def _read_own_targets(self, build: Build) -> set[str]:
        files = (s for s in build if "_library" in s.text.lower() and not is_cmake_module(s))
        words = (w for each in self._flow.statements_with(LEGACY, files) for w in each.words)
        return {word.text for word in words if word.role is Role.TARGET and _is_own(word)}


def _is_own(word: Word) -> bool:
    """What only Windows gets, or only a preset sets, leaves other builds with the toolkit's."""
    is_for_linux = Platform.LINUX in platforms_of(word.statement.conditions)
    return is_for_linux and word.source.language == CMAKE and not is_cmake_module(word.source)
