"""What an upstream's files declare and include."""

import posixpath
import re
from collections.abc import Collection
from functools import cache

from codemods.model.languages import is_header
from codemods.model.moves import is_plain_path, public_name
from codemods.model.regex import Regex
from codemods.syntax.cpp.heads import NAMESPACE
from codemods.syntax.cpp.includes import includes_of, unconditional_includes_of
from codemods.syntax.cpp.lexer import code_of, occurrences, statements_of
from codemods.syntax.cpp.macros import Macro, definitions_in
from codemods.syntax.cpp.scopes import Outline

from .declarations import Declarations, macros
from .history import History, is_library_code


def namespaces_of(names: set[str] | frozenset[str]) -> set[str]:
    owners = {name.rpartition("::")[0] + "::" for name in names if "::" in name}
    return {owner[: match.start()] for owner in owners for match in re.finditer("::", owner)}


@cache
def _declarator(word: str) -> Regex:
    """The word, but not where it is plainly a type in use, a base class or a member."""
    after_key = rf"(?<=class {word})|(?<=struct {word})"
    before = "".join(rf"(?<!{mark}{word})" for mark in ("public ", "return ", "[.<(]", "->", "= "))
    before += rf"(?:(?<!::{word})|(?=\s*;))"  # a qualified name is declared only by `using`
    after = r"(?!\s*(?:[<>*&.]|::)| (?!final\b)[a-z])"
    return re.compile(rf"{word}\b(?<!\w{word})(?:{after_key}|{before}{after})")


class Snapshot:
    """The upstream's headers at one commit."""

    def __init__(self, history: History, commit: str, earlier: Snapshot | None = None) -> None:
        self.history = history
        self.files = history.files(commit)
        headers = [p for p in self.files if is_header(p) and is_library_code(p)]
        self._has_include_folder = any("/include/" in f"/{path}" for path in headers)
        self.public = list(filter(self.may_be_public, headers))
        self._by_name: dict[str, list[str]] = {}
        for path in self.files:
            self._by_name.setdefault(posixpath.basename(path), []).append(path)
        self.names = cache(self._names)
        self.namespaces = cache(lambda blob: namespaces_of(self.names(blob)))
        self.reach = cache(self._reach)
        self.includes = cache(self._includes)
        self.opens = cache(self._opens)
        self.mentions = cache(self._mentions)
        # Both ends share one reader, so a file that is the same in both is parsed once.
        self.declarations: Declarations = (
            earlier.declarations if earlier else Declarations(cache(self._find_macro))
        )

    def may_be_public(self, path: str) -> bool:
        """Whether users can include a header with this path, in any commit."""
        is_reached = "/include/" in f"/{path}" or not self._has_include_folder
        return is_reached and is_header(path) and is_library_code(path)

    def home_among(self, homes: list[str], successor: str) -> tuple[str, ...]:
        """The header to include for a name, unless the successor of its old header brings it."""
        is_brought = successor in self.public and not self.reach(successor).isdisjoint(homes)
        return () if is_brought else tuple(map(public_name, filter(is_plain_path, homes[:1])))

    def _mentions(self, word: str) -> bool:
        sources = (self.history.read(self.files[path]) for path in self.public)
        holders = (source for source in sources if word in source.text)
        return any(True for source in holders for _ in occurrences(source.derive(code_of), word))

    def spelled_includes(self, path: str) -> tuple[str, ...]:
        """What a header always includes, as its users would write it."""
        found = []
        for include in self.history.read(self.files[path]).derive(unconditional_includes_of):
            own = resolve(
                path, include.path, self._by_name.get(posixpath.basename(include.path), [])
            )
            found.append(public_name(own[0]) if own else include.path)
        return tuple(filter(is_plain_path, dict.fromkeys(found)))

    def _find_macro(self, name: str) -> Macro | None:
        sources = (self.history.read(self.files[path]) for path in self.public)
        macros = (macro for source in sources for macro in definitions_in(source, name))
        return max(macros, key=lambda macro: len(macro.body.strip()), default=None)

    def _names(self, blob: str) -> frozenset[str]:
        """The qualified names at namespace level."""
        return frozenset(map("::".join, self.history.read(blob).derive(self.declarations.names)))

    def declares(self, blob: str, name: str) -> bool:
        """Parses only a file in which the name stands as a declared one could."""
        source, pattern = self.history.read(blob), _declarator(name.rpartition("::")[2])
        is_possible = pattern.search(source.text) and pattern.search(source.derive(code_of))
        return bool(is_possible) and name in self.names(blob)

    def _opens(self, path: str, namespace: str) -> bool:
        """Reading the namespace heads is enough, and much faster than reading the names."""
        source = self.history.read(self.files[path])
        if not re.search(
            rf"namespace\s[\w:\s]*{namespace.rpartition('::')[2]}\b|NAMESPACE", source.text
        ):
            return False
        outline = source.derive(self.declarations.outline)
        scopes = outline.declarative_scopes(with_classes=False) if outline else ()
        return any(f"{'::'.join(scope.path)}::".startswith(f"{namespace}::") for scope in scopes)

    def is_plain(self, path: str) -> bool:
        """Whether a header only declares names, macros and includes that it always makes."""
        source = self.history.read(self.files[path])
        code = source.derive(statements_of)
        outline = source.derive(self.declarations.outline)
        unnamed = re.finditer(r"\boperator\b|\btemplate\s*<\s*>|\busing\s+namespace\b", code)
        return (
            bool(outline)
            and len(source.derive(unconditional_includes_of)) == len(includes_of(source))
            and not any(_is_free(outline, found.start()) for found in unnamed if outline)
        )

    def macros(self, path: str) -> set[str]:
        return {name for (name,) in self.history.read(self.files[path]).derive(macros)}

    def _includes(self, path: str) -> list[str]:
        spelled = (include.path for include in includes_of(self.history.read(self.files[path])))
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


def _is_free(outline: Outline, offset: int) -> bool:
    """Whether the offset lies at namespace level, and not in the name of a class's member."""
    is_member = outline.code[:offset].rstrip().endswith("::")
    return outline.at(offset).head.kind == NAMESPACE and not is_member


def resolve(path: str, spelled: str, files: Collection[str]) -> list[str]:
    """Those of `files` that an include in `path` may mean."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), spelled))
    if beside in files and beside != path:
        return [beside]
    return [file for file in files if "/" in spelled and f"/{file}".endswith(f"/{spelled}")]


def forwarded_to(history: History, blob: str) -> str | None:
    """The one include of a header that is nothing else, but for a guard and a warning."""
    source = history.read(blob)
    if source.derive(statements_of).strip() or source.derive(macros):
        return None
    includes = source.derive(unconditional_includes_of)
    return includes[0].path if len(includes) == len(includes_of(source)) == 1 else None


def code_lines(history: History, blob: str) -> set[str]:
    """The lines that tell one file from another. A licence and boilerplate do not."""
    lines = map(str.strip, history.read(blob).derive(code_of).split("\n"))
    return {
        line
        for line in lines
        if len(line) > 8 and not line.startswith(("#", "namespace", "using namespace"))
    }
