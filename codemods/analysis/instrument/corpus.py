"""The project's C++ files."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property

from codemods.model.errors import Unreadable
from codemods.model.languages import CPP, language_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, by_path
from codemods.syntax.cpp.lexer import WORD_CHARACTERS, occurrences

# Up to here, all files stay in memory. Past it, only those that a search finds do.
MAX_KEPT_BYTES = 8 * 2**20
# Splitting a text into words costs about as much as searching it for this many.
_FEW_WORDS = 24
_ONLY_WORDS = bytes(byte if chr(byte) in WORD_CHARACTERS else 32 for byte in range(256))
_VENDORED = regex(r"(?i)(?:^|/)(?:(?:3rd|third)[-_]?party|externals?|extern|vendor|deps)/")
_TEST = regex(r"(?i)(?:^|[/_.-])(?:g?tests?|unittests?|testing|bench(?:marks?)?|examples?)[/_.-]")


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))


def is_test(path: str) -> bool:
    """Whether the path is that of a test, a benchmark or an example."""
    return bool(_TEST.search(path))


def if_readable[T](work: Callable[[Source], Iterable[T]], source: Source) -> list[T]:
    """The facts in a file, or none if it is damaged. A rule that would edit it reports that."""
    try:
        return list(work(source))
    except Unreadable:
        return []


def offsets_of(code: str, words: Collection[str]) -> list[tuple[int, str]]:
    """Each occurrence of one of the words, in order."""
    if len(words) <= _FEW_WORDS:
        return sorted((at, word) for word in words for at in occurrences(code, word))
    wanted = set(words)
    return [(m.start(), m[0]) for m in re.finditer(r"\w+", code) if m[0] in wanted]


def _words_of(source: Source) -> list[tuple[str, set[bytes]]]:
    return [(source.path, set(source.text.encode("latin-1").translate(_ONLY_WORDS).split()))]


class Corpus:
    """Any file may define a macro or call a function that matters, so all of them are read."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.paths = sorted(path for path in tree.paths if language_of(path) == CPP)
        self._holders = cache(self._find_holders)
        kept = 0
        for source in filter(None, map(tree.read, self.paths)):
            if (kept := kept + len(source.text)) > MAX_KEPT_BYTES:
                break

    def scan[T](self, work: Callable[[Source], Iterable[T]]) -> Iterator[T]:
        return self._tree.map(by_path(self._tree, work), self.paths)

    @cached_property
    def _index(self) -> dict[bytes, list[str]]:
        """The files that hold each word. Hundreds of names are looked up, in one pass this way."""
        index = defaultdict(list)
        for path, words in self.scan(_words_of):
            for word in words:
                index[word].append(path)
        return index

    @cached_property
    def _vocabulary(self) -> bytes:
        return b" %b " % b" ".join(self._index)

    def _words_with(self, part: bytes) -> Iterator[bytes]:
        words, end = self._vocabulary, 0
        while (start := words.find(part, end)) >= 0:
            end = words.index(b" ", start)
            yield words[words.rindex(b" ", 0, start) + 1 : end]

    def _read(self, paths: Iterable[str]) -> list[Source]:
        return list(filter(None, map(self._tree.read, paths)))

    def holding(self, needles: Collection[str]) -> list[Source]:
        """The files that hold one of the needles, in this letter case."""
        return self._read(sorted({path for needle in needles for path in self._holders(needle)}))

    def holds_any(self, needles: Collection[str]) -> bool:
        """This stops at the first match, and needs no index."""
        sources = filter(None, (self._tree.read(path, keep=False) for path in self.paths))
        return any(needle in source.text for source in sources for needle in needles)

    def _find_holders(self, needle: str) -> list[str]:
        data, paths = needle.encode("latin-1"), self.paths
        if word := max(data.translate(_ONLY_WORDS).split(), key=len, default=b""):
            paths = list({path for each in self._words_with(word) for path in self._index[each]})
        if word == data:
            return paths
        sources = filter(None, (self._tree.read(path, keep=False) for path in paths))
        return [source.path for source in sources if needle in source.text]

    def mentioning(self, *words: str) -> list[Source]:
        """The files that hold one of the words as a whole."""
        found = (self._index.get(word.encode("latin-1"), ()) for word in words)
        return self._read(sorted({path for paths in found for path in paths}))

    def to_edit(self, needles: Collection[str]) -> list[Source]:
        return self.without_links(self.holding(needles))

    def without_links(self, sources: list[Source]) -> list[Source]:
        """Leave out the links to files that are edited under their own names."""
        # A link reads like its target, and only the tree can tell it from a copy.
        if len({source.text for source in sources}) == len(sources):
            return sources
        own = set(self._tree.find(["("], [CPP]))
        return [source for source in sources if source in own]
