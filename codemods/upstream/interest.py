"""What a project takes from its upstream.

Reading an upstream's files is the cost of learning, so it is spent only where it can matter.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from codemods.model.languages import BUILD_LANGUAGES, CPP, PYTHON, SUFFIXES, may_be_linking
from codemods.model.moves import public_name
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.model.words import words_in
from codemods.syntax.python_imports import Dotted, chains_in, imports_of
from codemods.syntax.python_modules import Modules, Thing, package_of
from codemods.syntax.python_variables import variables_in

QUOTED_NAME = regex(r"""["']([A-Za-z_][\w.]*\w)["']""", re.A)
_INCLUDE = regex(r'#\s*i(?:nclude|mport)\s*\\?([<"])([^>"\\\n]+)')
_SUFFIX = regex(rf"\.(?i:{'|'.join(map(re.escape, (*SUFFIXES[CPP], 'o')))})\b")
_SETTING = regex(r"(?:[-/]D)?([A-Z][A-Z0-9]*_\w+)")
_STEM = regex(r"[\w+-]*")


def _stem_before(text: str, dot: int) -> str:
    backwards = _STEM.match(text[max(0, dot - 255) : dot][::-1])
    return backwards[0][::-1] if backwards else ""


class Interest:
    """With `is_complete`, every file and name is of interest, whether or not it is taken."""

    def __init__(self, tree: Tree, is_complete: bool) -> None:
        self.is_complete = is_complete
        self.python_words: set[str] = set()
        self._tree = tree
        self._words: set[str] = set()
        self._strings: set[str] = set()
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._stems: set[str] = set()
        self._python: dict[str, Source] = {}
        for source in filter(None, (tree.read(path, keep=False) for path in tree.paths)):
            self._add(source)

    def _add(self, source: Source) -> None:
        text, folder = source.text, posixpath.dirname(source.path)
        included = _INCLUDE.findall(text)
        for delimiter, path in included:
            beside = posixpath.normpath(posixpath.join(folder, path))
            if delimiter == "<" or beside not in self._tree.paths:
                self._spellings[path.rpartition("/")[2]].add("/" + path.lstrip("./"))
        if source.language == CPP or included or "::" in text:
            self._words |= words_in(text)
        if source.language in BUILD_LANGUAGES:
            self._words.update(_SETTING.findall(text))
        if source.language == PYTHON:
            self._python[source.path] = source
            self.python_words |= words_in(text)
        if may_be_linking(source.path) or source.path.endswith(".js"):
            self._strings.update(QUOTED_NAME.findall(text))
        self._stems.update(_stem_before(text, dot.start()) for dot in _SUFFIX.finditer(text))

    def includes(self, path: str) -> bool:
        spellings = self._spellings.get(path.rpartition("/")[2], ())
        return any(f"/{path}".endswith(s) or s.endswith(f"/{public_name(path)}") for s in spellings)

    def in_file(self, path: str) -> bool:
        stem = path.rpartition("/")[2].rpartition(".")[0].rpartition(".")[2]
        return self.is_complete or stem in self._stems

    def in_name(self, name: str) -> bool:
        return self.is_complete or name.rpartition("::")[2] in self._words

    def in_python(self, word: str) -> bool:
        return self.is_complete or word in self.python_words

    def in_string(self, name: str) -> bool:
        return self.is_complete or name in self._strings

    def python_paths(self, packages: Collection[str]) -> set[Dotted]:
        """The dotted names that the project may use below these top packages.

        One that ends in `*` stands for any of the project's words.
        """
        if self.python_words.isdisjoint(packages):
            return set()
        modules = Modules(self._tree.paths, self._python.get)
        paths = (path for each in self._python.values() for path in _paths(modules, each, packages))
        return {path for path in paths if path[0] in packages}


def _paths(modules: Modules, source: Source, packages: Collection[str]) -> Iterator[Dotted]:
    package = package_of(source.path, modules.names.get(source.path, ()))
    roots: dict[str, set[Dotted]] = {name: {(name,)} for name in packages}
    for statement in source.derive(imports_of):
        for alias in statement.aliases:
            yield (*statement.source(package), *alias.name)
            roots.setdefault(statement.local(alias), set()).add(statement.target(alias, package))
    for variable in source.derive(variables_in):
        first, *others = variable.value
        held = {(*target, *others) for target in roots.get(first, ())}
        roots.setdefault(variable.name, set()).update(held)
    for root, *rest in (each[each[0] == "self" :] or each for each in source.derive(chains_in)):
        for target in roots.get(root, ()):
            path = (*target, *rest)
            # The project's own modules may pass the upstream's names on.
            thing = modules.resolve(path) if modules.has(path[:1]) else Thing(path)
            if thing and modules.is_foreign(thing):
                yield thing.module
