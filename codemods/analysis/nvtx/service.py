"""Which units each link serves, and so what has to take its place."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from codemods.analysis.nvtx.archives import UnlistedArchives
from codemods.analysis.nvtx.dependencies import outside_library, unread_submodule
from codemods.analysis.nvtx.mentions import Mention, Mentions
from codemods.analysis.nvtx.names import API_FUNCTION, Form, group_of
from codemods.analysis.nvtx.usage import Usage, Want
from codemods.build.files import Build
from codemods.build.flow import Flow
from codemods.build.model import Item, Role, Word
from codemods.build.naming import LINKED_SUFFIXES
from codemods.build.readers import word_at
from codemods.build.targets import Reach, Targets
from codemods.model.change import Group
from codemods.model.languages import CPP, FORTRAN, is_compiled, language_of
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded

_FORTRAN_SIGN = regex(r"(?i)fort|f(?:77|9[05]|0[38])|\bftn\b|\bFC\b|FC?FLAGS|\.(?:f|cuf|a)\b")
_NO_LINKS = (Form.OWN, Form.FOLDER, Form.BUNDLED, Form.HEADER)


class Need(NamedTuple):
    """What the units behind a link want."""

    wants: frozenset[Want]
    library_user: str = ""  # one file that wants the library

    @property
    def wants_dl(self) -> bool:
        return Want.DL in self.wants or Want.LEGACY_WHERE_PRESENT in self.wants or not self.wants


class Service:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._targets = tree.shared(Targets)
        self._usage = tree.shared(Usage)
        self.need = cache(self._need)
        self._closest_links = cache(self._links_closest_to)
        self._archives = UnlistedArchives(tree)
        self._knows_fortran = cache(_knows_fortran)
        self._reaches = cache(self._reaches_of)

    @cached_property
    def _links(self) -> list[Word]:
        files = self._tree.shared(Mentions).build_files
        found = (each for file in files for each in guarded(Mentions.in_build_file)(file))
        mentions = (m for m in found if isinstance(m, Mention) and m.form not in _NO_LINKS)
        return [mention.word for mention in mentions if self._linked(mention.word)]

    def _linked(self, word: Word) -> list[Item]:
        """The places where the word, or the file that is found for it, may be linked."""
        items = self._flow.uses(word)
        found = [
            use for i in items if i.role is Role.SEARCHED for use in self._flow.uses_of_result(i)
        ]
        roles = (
            Role.LIBRARY,
            Role.QUERIED,
            Role.UNKNOWN,
            Role.ARGUMENT,
            Role.SOURCE,
            Role.COMPONENT,
        )
        return [item for item in (*items, *found) if item.role in roles]

    def _reaches_of(self, word: Word) -> list[Reach]:
        """A word that is linked nowhere, such as a test, stands for its whole folder."""
        items = self._linked(word) or [Item(Role.LIBRARY, word.text, (word._replace(target=""),))]
        return [self._targets.reach(item._replace(role=Role.LIBRARY)) for item in items]

    @cached_property
    def unread(self) -> dict[str, str]:
        """By unit: a file of it that may use NVTX, and that the search did not cover."""
        tree, units = self._tree, set(self._usage.origins)
        if self._links and self._may_link_unread_code():
            reaches = [reach for word in self._links for reach in self._reaches(word)]
            units.update(path for reach in reaches for path in reach.files)
            guessed = tuple(folder for reach in reaches for folder in reach.guessed_folders)
            units.update(p for p in tree.paths if p.startswith(guessed) and is_compiled(p))
        found = {unit: file.path for unit, file in self._usage.unlisted_headers(sorted(units))}
        unreadable = (unit for unit in units if tree.unread and not tree.read(unit))
        return {unit: unit for unit in unreadable if tree.is_unknown(unit)} | found

    def _may_link_unread_code(self) -> bool:
        """Only then is it worth reading every target, to learn what the links serve."""
        unread = list(filter(self._may_be_built, self._tree.unread))
        if any(is_compiled(path) or path.endswith(LINKED_SUFFIXES) for path in unread):
            return True
        return bool(unread or not self._usage.wants) and self._tree.may_hide_code

    def _may_be_built(self, path: str) -> bool:
        """Whether it is code, or may be a folder that a build with a legacy link names."""
        if language := language_of(path):
            return language in (CPP, FORTRAN)
        name = path.rpartition("/")[2]
        builds = {self._flow.files.related(word.source) for word in self._links}
        return any(name in source.text for build in builds for source in build)

    @cached_property
    def _wants(self) -> dict[str, set[Want]]:
        unread = {unit: {Want.LIBRARY} for unit in self.unread}
        return {**self._usage.wants, **unread}

    @cached_property
    def _is_uniform(self) -> bool:
        """Whether any one unit can answer for all the links, so that no target need be read."""
        wanted = {want for wants in self._wants.values() for want in wants}
        return len(wanted) <= 1 and Want.LIBRARY not in wanted

    def _need(self, word: Word) -> Need:
        units = list(islice(self._wants, 1)) if self._is_uniform else self._served(word)
        wants = frozenset(want for unit in units for want in self._wants[unit])
        wants = wants or frozenset([Want.LEGACY_WHERE_PRESENT] * self._usage.probes)
        prebuilt = self._archives.beside(word, self._linked(word))
        unseen = None if self._wants else unread_submodule(self._tree, word)
        if user := prebuilt or outside_library(self._tree, word) or unseen:
            return Need(wants | {Want.LIBRARY}, user)
        if _probes_for_symbol(word, self._flow.uses(word)):
            return Need(wants | {Want.LIBRARY}, word.source.path)
        return Need(wants, min((u for u in units if Want.LIBRARY in self._wants[u]), default=""))

    def _served(self, word: Word) -> list[str]:
        if self._links == [word]:
            return list(self._wants)
        units = {word.source.path, *self._closest_units.get(word, ())}
        for reach in self._reaches(word):
            units.update(reach.files, *(self._below.get(f, ()) for f in reach.guessed_folders))
        units &= self._wants.keys()
        return sorted(unit for unit in units if self._may_link(word, unit))

    def _may_link(self, word: Word, unit: str) -> bool:
        """Where only a guess leads to a Fortran unit, the build must show that it knows Fortran."""
        if language_of(unit) != FORTRAN or word in self._links_by_place.get(unit, ()):
            return True
        source = self._tree.read(word.source.path) or word.source
        return self._knows_fortran(self._flow.files.related(source))

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """The units that want something, by each folder that holds them."""
        units = defaultdict(list)
        for unit in self._wants:
            for folder in folders_of(unit):
                units[folder].append(unit)
        return units

    @cached_property
    def _closest_units(self) -> dict[Word, list[str]]:
        units = defaultdict(list)
        for unit in self._wants:
            for word in self._closest_links(unit):
                units[word].append(unit)
        return units

    @cached_property
    def _links_by_place(self) -> dict[str, set[Word]]:
        """By each file that a link names, and each folder that it is guessed to serve."""
        links = defaultdict(set)
        for word in self._links:
            places = (p for r in self._reaches(word) for p in (*r.files, *r.guessed_folders))
            for place in (word.source.path, *places):
                links[place].add(word)
        return links

    def groups(self, word: Word) -> tuple[list[Group], list[Group]]:
        """The groups of the files whose own link this is, and of all that it may serve."""
        served = self._served(word)
        is_link = word in self._links_by_place.get(word.source.path, ())
        own = (unit for unit in served if not is_link or word in self._closest_links(unit))
        return self._groups(own), self._groups(served)

    def _groups(self, units: Iterable[str]) -> list[Group]:
        origins = {path for unit in units for path in self._usage.origins.get(unit, ())}
        return list(map(group_of, sorted(origins)))

    def _links_closest_to(self, unit: str) -> set[Word]:
        """The links that name the unit, or else those that the folders suggest, or else all."""
        sure = self._links_by_place.get(unit, set())
        guessed = [w for folder in folders_of(unit) for w in self._links_by_place.get(folder, ())]
        guessed = [word for word in guessed if word not in sure]
        return (sure | set(_beside(guessed, sure))) or set(_nearest(guessed or self._links, unit))

    @property
    def has_links(self) -> bool:
        return bool(self._links)

    @cached_property
    def has_fallback(self) -> bool:
        return any(
            wants & {Want.NOTHING, Want.LEGACY_WHERE_PRESENT} for wants in self._wants.values()
        )


def _knows_fortran(build: Build) -> bool:
    """A build that compiles nothing only holds flags, which may be for any language."""
    texts = [source.text for source in build]
    compiles_c = any(re.search(r"\w\.(?:c|cc|cpp|cu)\b", text) for text in texts)
    return not compiles_c or any(map(_FORTRAN_SIGN.search, texts))


def _nearest(words: Sequence[Word], unit: str) -> Sequence[Word]:
    for folder in folders_of(unit):
        if found := [word for word in words if word.source.path.startswith(folder)]:
            return found
    return words


def _beside(words: Iterable[Word], sure: set[Word]) -> list[Word]:
    """A link for a whole folder goes with a link for one target in the same file."""
    files = {word.source.path for word in sure}
    return [word for word in words if word.source.path in files]


def _probes_for_symbol(word: Word, items: Iterable[Item]) -> bool:
    """Whether the build links a program of its own that calls NVTX without its header."""
    sources = {word.source, *(item.word.source for item in items)}
    return any(getattr(source, "host", source).derive(_names_symbol) for source in sources)


def _names_symbol(source: Source) -> bool:
    text = source.text
    if not re.search("nvtx[A-Z]", text) or re.search(r"#\s*include\W+(?:nvtx3/)?nvToolsExt", text):
        return False
    lines = re.finditer(rf"(?m)^(?!\s*(?:#|dnl|//)).*{API_FUNCTION}", text)
    words = (word_at(source, line.end() - 1, line.end()) for line in lines)
    return any(not word or word.role is not Role.PRINTED for word in words)
