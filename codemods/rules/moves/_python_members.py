"""Finds the Python attributes and keywords that are spelled like moved ones, and whose they are."""

import io
import pathlib
import re
import sys
from collections.abc import Iterator

from codemods.analysis.moves.python_names import PythonNames, any_word
from codemods.model.change import Finding
from codemods.model.moves import Kind, Move
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.model.words import words_in
from codemods.syntax.python_imports import Dotted, dotted, imports_of
from codemods.syntax.python_modules import Thing
from codemods.syntax.python_outline import code_of
from codemods.syntax.python_references import Access, Reference, usage_of

from ._python_keywords import indirect_keywords
from ._sightings import Owner, Sighting

_EVERYDAY_TYPES = (
    str,
    bytes,
    int,
    float,
    list,
    dict,
    set,
    io.TextIOWrapper,
    pathlib.Path,
    re.Match,
)
_STANDARD = frozenset(name for each in _EVERYDAY_TYPES for name in dir(each))
_BY_NAME = r"\b(?:(?:[gs]etattr|hasattr|patch\.object)\([^,\n]*,\s*|(?:methodcaller|attrgetter)\()"


def python_sightings(tree: Tree) -> Iterator[Sighting | Finding]:
    if not tree.options.moves or not tree.options.moves.of_kind(Kind.ATTRIBUTE, Kind.KEYWORD):
        return iter(())
    finder = _Finder(names := tree.shared(PythonNames))
    return tree.map(
        guarded(finder.sightings), names.sources({*finder.attributes, *finder.keywords})
    )


class _Finder:
    def __init__(self, names: PythonNames) -> None:
        self._names = names
        self.attributes: dict[str, list[Move]] = {}
        for move in names.moves.of_kind(Kind.ATTRIBUTE):
            self.attributes.setdefault(move.last, []).append(move)
        self.keywords: dict[str, dict[Dotted, Move]] = {}
        for move in names.moves.of_kind(Kind.KEYWORD):
            self.keywords.setdefault(move.last, {})[dotted(move.old)[:-1]] = move

    def sightings(self, source: Source) -> Iterator[Sighting]:
        words, text = words_in(source.text), source.text
        attributes, keywords = (
            words.intersection(self.attributes),
            words.intersection(self.keywords),
        )
        keywords = {w for w in keywords if any(path[-1] in words for path in self.keywords[w])}
        attribute = any_word(attributes)
        patterns = [rf"(?:\.|\bdef )\s*{attribute}", rf"{any_word(keywords)}\s*=(?!=)"]
        patterns.append(rf"(?m:^[ \t]+(?:@{attribute}|{attribute}\s*[:=]))")
        yield from self._named_in_strings(source, attribute)
        for word in sorted(keywords):
            yield from self._indirect_keywords(source, word)
        if not any(re.search(pattern, text) for pattern in patterns):
            return
        # The statements that bind an object or a class show the class of what is used.
        objects = set(re.findall(rf"(?<![\w.])(\w+)(?:\([^()]*\))?\.{attribute}", text)) - {"self"}
        patterns += [rf"{any_word(objects)}(?=\s*(?::|=(?!=)))", r"\bclass\s"]
        patterns.append(
            rf"\b(?:for|as|def|lambda)\b.*{any_word(objects)}|{any_word(objects)}\s*,.*="
        )
        usage = usage_of(source, patterns, attributes)
        for reference in usage.references:
            yield from self._keywords(source, reference)
        imports = source.derive(imports_of)
        tops = {each.target(alias, ("",))[0] for each in imports for alias in each.aliases}
        others = tops - self._names.packages - sys.stdlib_module_names - {""}
        has_strangers = any(not self._names.modules.has((top,)) for top in others)
        # Among other libraries and without this one, any name is more likely theirs.
        is_apart = has_strangers and tops.isdisjoint(self._names.packages)
        for access in usage.accesses:
            owner, moves = self._owner(source, access)
            found = Sighting.at(source, access.start, moves or self.attributes[access.name], owner)
            yield found._replace(
                is_common=is_apart or access.name in _STANDARD, has_strangers=has_strangers
            )

    def _named_in_strings(self, source: Source, attribute: str) -> Iterator[Sighting]:
        """The object's class is never evident there, so each is at most reported."""
        for found in re.finditer(rf"""{_BY_NAME}["']({attribute})["']""", source.text):
            if source.derive(code_of)[found.start()] != " " and self._uses_library(source):
                moves = self.attributes[found[1]]
                sighting = Sighting.at(source, found.start(1), moves, Owner.UNKNOWN)
                yield sighting._replace(is_common=True)

    def _uses_library(self, source: Source) -> bool:
        return any(self._names.imported_paths(source))

    def _indirect_keywords(self, source: Source, word: str) -> Iterator[Sighting]:
        for callee, offset, is_sure in indirect_keywords(source, word):
            paths = self._names.paths_anywhere(source, callee)
            if moves := [move for path in paths if (move := self.keywords[word].get(path))]:
                owner = Owner.LIBRARY if is_sure else Owner.UNKNOWN
                yield Sighting.at(source, offset, moves, owner)._replace(is_common=True)

    def _keywords(self, source: Source, reference: Reference) -> Iterator[Sighting]:
        for word, offset in reference.keywords:
            paths = self._names.paths_of(source, reference) if word in self.keywords else ()
            moves = [move for path in paths if (move := self.keywords[word].get(path))]
            if moves and not reference.is_rebound:
                yield Sighting.at(source, offset, moves, Owner.LIBRARY)

    def _owner(self, source: Source, access: Access) -> tuple[Owner, list[Move]]:
        classes = [path for each in access.classes or () for path in self._classes(source, each)]
        candidates = self.attributes[access.name]
        if moves := [move for move in candidates if dotted(move.old)[:-1] in classes]:
            return Owner.LIBRARY, moves
        if access.is_definition:
            return Owner.OTHER, []
        origins = list(self._names.origins(source, access.root)) if access.root else []
        root = access.root
        if root and root.imports and not any(origins) and not self._is_own_import(source, root):
            return Owner.OTHER, []
        # A name in a module of the library is no member of a class.
        is_in_chain = root and any(origins) and access.start in root.starts
        return (Owner.OTHER if access.classes == () or is_in_chain else Owner.UNKNOWN), []

    def _is_own_import(self, source: Source, reference: Reference) -> bool:
        return any(self._own_things(source, reference._replace(parts=reference.parts[:1])))

    def _own_things(self, source: Source, reference: Reference) -> Iterator[Thing]:
        modules, package = self._names.modules, self._names.package(source)
        for statement in source.derive(imports_of):
            for alias in statement.aliases if statement.start in reference.imports else ():
                path = (*statement.target(alias, package), *reference.parts[1:])
                is_it = statement.local(alias) == reference.parts[0] and modules.has(path[:1])
                if is_it and (thing := modules.resolve(path)) and not modules.is_foreign(thing):
                    yield thing

    def _classes(self, source: Source, reference: Reference) -> list[Dotted]:
        """The library's classes that the reference names, or that its class derives from."""
        modules = self._names.modules
        things = list(self._own_things(source, reference))
        for thing in things:
            things += [base for base in modules.bases(thing) if base not in things]
        inherited = [thing.module for thing in things if modules.is_foreign(thing)]
        return [*self._names.paths_of(source, reference), *inherited]
