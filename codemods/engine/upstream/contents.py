"""What an upstream's files declare and include."""

import posixpath
import re
from collections.abc import Collection
from functools import cache

from codemods.model.errors import Unreadable
from codemods.model.languages import is_header
from codemods.model.source import Source
from codemods.syntax.cpp.includes import includes_of, unconditional_includes_of
from codemods.syntax.cpp.lexer import code_of, statements_of
from codemods.syntax.cpp.macros import Macro, definitions_in, macros_of
from codemods.syntax.cpp.names import namespace_names
from codemods.syntax.cpp.scopes import Outline

from .repository import Upstream

_NOT_THE_LIBRARY = re.compile(
    r"(?i)(?:^|/)(?:tests?|examples?|3rdparty|third[-_]?party|apps|docs?)/"
)


def namespaces_of(names: set[str] | frozenset[str]) -> set[str]:
    owners = {name.rpartition("::")[0] + "::" for name in names if "::" in name}
    return {owner[: match.start()] for owner in owners for match in re.finditer("::", owner)}


@cache
def _declarator(word: str) -> re.Pattern[str]:
    """The word, but not where it is plainly a type in use, a base class or a member."""
    after_key = rf"(?<=class {word})|(?<=struct {word})"
    before = "".join(rf"(?<!{mark}{word})" for mark in ("public ", "return ", "[.<(]", "->", "= "))
    before += rf"(?:(?<!::{word})|(?=\s*;))"  # a qualified name is declared only by `using`
    after = r"(?!\s*(?:[<>*&.]|::)| (?!final\b)[a-z])"
    return re.compile(rf"{word}\b(?<!\w{word})(?:{after_key}|{before}{after})")


class Snapshot:
    """The upstream's headers at one commit."""

    def __init__(self, upstream: Upstream, commit: str) -> None:
        self._upstream = upstream
        self.files = upstream.files(commit)
        headers = [p for p in self.files if is_header(p) and not _NOT_THE_LIBRARY.search(p)]
        self.public = [path for path in headers if "/include/" in f"/{path}"] or headers
        self._by_name: dict[str, list[str]] = {}
        for path in self.files:
            self._by_name.setdefault(posixpath.basename(path), []).append(path)
        self.names = cache(self._names)
        self.namespaces = cache(lambda blob: namespaces_of(self.names(blob)))
        self.reach = cache(self._reach)
        self.includes = cache(self._includes)
        self._macro = cache(self._find_macro)

    def _find_macro(self, name: str) -> Macro | None:
        sources = (self._upstream.read(self.files[path]) for path in self.public)
        macros = (macro for source in sources for macro in definitions_in(source, name))
        return max(macros, key=lambda macro: len(macro.body.strip()), default=None)

    def _names(self, blob: str) -> frozenset[str]:
        """The qualified names at namespace level."""
        try:
            outline = Outline(self._upstream.read(blob), self._macro)
            outline.require_balance()
        except Unreadable:
            return frozenset()
        names = ("::".join(path) for path, _ in namespace_names(outline))
        return frozenset(name for name in names if re.fullmatch(r"[A-Za-z_][\w:]*", name, re.A))

    def declares(self, blob: str, name: str) -> bool:
        """Parses only a file in which the name stands as a declared one could."""
        source, pattern = self._upstream.read(blob), _declarator(name.rpartition("::")[2])
        is_possible = pattern.search(source.text) and pattern.search(source.derive(code_of))
        return bool(is_possible) and name in self.names(blob)

    def macros(self, path: str) -> set[str]:
        return _own_macros(self._upstream.read(self.files[path]))

    def _includes(self, path: str) -> list[str]:
        spelled = (include.path for include in includes_of(self._upstream.read(self.files[path])))
        return [
            found
            for each in spelled
            for found in resolve(path, each, self._by_name.get(posixpath.basename(each), []))[:1]
        ]

    def _reach(self, path: str) -> set[str]:
        reached, pending = {path}, [path]
        while pending:
            fresh = set(self.includes(pending.pop())) - reached
            reached |= fresh
            pending += fresh
        return reached


def resolve(path: str, spelled: str, files: Collection[str]) -> list[str]:
    """Those of `files` that an include in `path` may mean."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), spelled))
    if beside in files and beside != path:
        return [beside]
    return [file for file in files if "/" in spelled and f"/{file}".endswith(f"/{spelled}")]


def forwarded_to(upstream: Upstream, blob: str) -> str | None:
    """The one include of a header that is nothing else, but for a guard and a warning."""
    source = upstream.read(blob)
    if source.derive(statements_of).strip() or _own_macros(source):
        return None
    includes = source.derive(unconditional_includes_of)
    return includes[0].path if len(includes) == len(includes_of(source)) == 1 else None


def _own_macros(source: Source) -> set[str]:
    names = {macro.name for macro in source.derive(macros_of)}
    return {name for name in names if not re.search(r"_H(?:PP)?(?:_INCLUDED)?_*$", name)}


def code_lines(upstream: Upstream, blob: str) -> set[str]:
    """The lines that tell one file from another. A licence and boilerplate do not."""
    lines = map(str.strip, upstream.read(blob).derive(code_of).split("\n"))
    return {
        line
        for line in lines
        if len(line) > 8 and not line.startswith(("#", "namespace", "using namespace"))
    }
