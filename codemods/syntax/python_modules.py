"""What a dotted name means in a set of Python modules, as their imports and definitions show."""

import re
import sys
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from codemods.model.errors import Unreadable
from codemods.model.prefixes import folders_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import Dotted, Import, dotted, imports_of
from codemods.syntax.python_outline import NAME, Statement, code_of, same_scope, top_level

CLASS, FUNCTION, VARIABLE, IMPORT = "class", "function", "variable", "import"
_SOURCE_FOLDERS = ("src/", "python/", "lib/")
_DEFINITION = regex(rf"(class|def|async\s+def)\s+({NAME})", re.A)
_TARGETS = regex(rf"(?:type\s+)?\(?((?:{NAME}\s*,\s*)*{NAME})\)?\s*(?:=(?!=)|:(?!=))", re.A)
_ALIAS = regex(rf"[^=]*=\s*({NAME}(?:\.{NAME})*)\s*", re.A)
_FIELD = regex(rf"\bself\.({NAME})\s*(?::[^=\n]*)?=(?!=)", re.A)
_KEYWORDS = ("else", "try", "finally", "except", "lambda")


class Binding(NamedTuple):
    """How a module or a class comes by one of its names."""

    kind: str
    statement: Statement
    alias_of: str = ""  # an import's target with its leading dots, or the name that is assigned


class Thing(NamedTuple):
    """A module, or something that it defines. What lies outside the known modules has no name."""

    module: Dotted
    name: Dotted = ()


def module_name(path: str, files: Collection[str]) -> Dotted:
    """A package starts at the outermost folder that has an `__init__.py`."""
    packages = [each for each in folders_of(path) if each and f"{each}__init__.py" in files]
    if packages:
        root = packages[-1][:-1].rpartition("/")[0]
    else:
        root = next((f for f in _SOURCE_FOLDERS if path.startswith(f)), path.rpartition("/")[0])
    parts = path[len(root) :].lstrip("/").rpartition(".")[0].split("/")
    return tuple(parts[:-1] if parts[-1] == "__init__" else parts)


def package_of(path: str, module: Dotted) -> Dotted:
    return module if path.rpartition("/")[2].startswith("__init__.") else module[:-1]


def bindings_of(source: Source) -> dict[str, Binding]:
    try:
        return _bindings(source, top_level(source))
    except Unreadable:
        return {}


def members_of(source: Source, owner: Statement) -> dict[str, Binding]:
    """A class's own attributes, with those that its methods set."""
    fields = _FIELD.findall(source.derive(code_of), owner.end, owner.block_end)
    return dict.fromkeys(fields, Binding(VARIABLE, owner)) | _bindings(source, owner.block)


def _bindings(source: Source, block: list[Statement]) -> dict[str, Binding]:
    code, found = source.derive(code_of), {}
    imports = source.derive(_imports_by_start)
    for statement in same_scope(code, block):
        # What an `except` block binds is only the stand-in for what was tried before it.
        is_fallback = statement.parent and code.startswith("except", statement.parent.start)
        for name, binding in _bound(code, statement, imports.get(statement.start)):
            if not (is_fallback and name in found):
                found[name] = binding
    return found


def _imports_by_start(source: Source) -> dict[int, Import]:
    return {each.start: each for each in source.derive(imports_of)}


def _bound(
    code: str, statement: Statement, imported: Import | None
) -> Iterator[tuple[str, Binding]]:
    if imported:
        for alias in imported.aliases:
            written = ".".join(alias.name if alias.as_name else alias.name[:1])
            lead = imported.module or ""
            target = f"{lead}{'.' * bool(lead.strip('.'))}{written}"
            yield imported.local(alias), Binding(IMPORT, statement, target)
    elif match := _DEFINITION.match(code, statement.start):
        yield match[2], Binding(CLASS if match[1] == "class" else FUNCTION, statement)
    elif not statement.block and (match := _TARGETS.match(code, statement.start, statement.end)):
        value = _ALIAS.fullmatch(code, statement.start, statement.end)
        is_alias = value and "," not in match[1] and value[1] not in ("None", "True", "False")
        for name in re.findall(NAME, match[1], re.A):
            if name not in _KEYWORDS:
                yield name, Binding(VARIABLE, statement, value[1] if value and is_alias else "")


def _exported(source: Source) -> frozenset[str] | None:
    """The names in `__all__`, unless there is none or it is computed."""
    code = source.derive(code_of) if "__all__" in source.text else ""
    names: set[str] | None = None
    for match in re.finditer(r"(?m)^\s*__all__\b(?:[^=\n]*=\s*([\[(][\s,\"]*[\])])\s*$)?", code):
        if not match[1]:
            return None
        names = (names or set()) | set(re.findall(r"\w+", source.text[slice(*match.span(1))]))
    return None if names is None else frozenset(names)


def absolute(written: str, package: Dotted) -> Dotted:
    """The target of an import binding in full."""
    return Import(0, 0, written, 0, 0, ()).source(package)


class Modules:
    def __init__(self, paths: Collection[str], read: Callable[[str], Source | None]) -> None:
        self._read = read
        # A module's code counts for more than its stub, and a package for more than a lone file.
        files = sorted((p for p in paths if p.endswith((".py", ".pyi"))), key=_rank, reverse=True)
        self.names = {path: module_name(path, paths) for path in files}
        self.paths = {name: path for path, name in self.names.items() if name}
        self._folders = {name[:n] for name in self.paths for n in range(1, len(name))}
        self._members: dict[tuple[Thing, str], Thing | None] = {}
        self._classes: dict[Thing, dict[str, Binding]] = {}
        # Each module's name that a lookup went through on its way.
        self.crossed: set[tuple[Dotted, str]] = set()

    def has(self, module: Dotted) -> bool:
        return module in self.paths or module in self._folders

    def paths_named(self, module: Dotted) -> list[str]:
        return [path for path, name in self.names.items() if name == module]

    def source(self, module: Dotted) -> Source | None:
        return self._read(self.paths[module]) if module in self.paths else None

    def is_foreign(self, thing: Thing) -> bool:
        return not self.has(thing.module)

    def bindings(self, thing: Thing) -> dict[str, Binding]:
        """The names that a module or a class binds itself."""
        source = self.source(thing.module)
        if not source or not thing.name:
            return source.derive(bindings_of) if source else {}
        if thing not in self._classes:
            own = self.binding(thing)
            is_class = own and own.kind == CLASS
            self._classes[thing] = members_of(source, own.statement) if own and is_class else {}
        return self._classes[thing]

    def binding(self, thing: Thing) -> Binding | None:
        owner = Thing(thing.module, thing.name[:-1])
        return self.bindings(owner).get(thing.name[-1]) if thing.name else None

    def resolve(self, name: Dotted) -> Thing | None:
        """What `from name[:-1] import name[-1]` gives, or the attributes that lead there."""
        length = next((n for n in range(len(name) - 1, 0, -1) if self.has(name[:n])), 0)
        return self.walk(Thing(name[:length]), name[length:]) if length else Thing(name)

    def walk(self, thing: Thing | None, words: Dotted) -> Thing | None:
        for word in words:
            thing = self.member(thing, word) if thing else None
        return thing

    def member(self, thing: Thing, word: str) -> Thing | None:
        if self.is_foreign(thing):
            return Thing((*thing.module, word))
        key = thing, word
        if key not in self._members:
            # This ends a circle, and is right for `from . import module` in a package.
            inner = (*thing.module, word)
            self._members[key] = Thing(inner) if not thing.name and self.has(inner) else None
            self._members[key] = self._find(thing, word) or self._members[key]
        return self._members[key]

    def _find(self, thing: Thing, word: str) -> Thing | None:
        binding = self.bindings(thing).get(word)
        if not binding:
            lenders = self.bases(thing) if thing.name else self._stars_with(thing.module, word)
            known = (each for each in lenders if not self.is_foreign(each))
            return next(filter(None, (self.member(each, word) for each in known)), None)
        own = Thing(thing.module, (*thing.name, word))
        self.crossed.add((thing.module, word))
        if binding.kind == IMPORT:
            target = absolute(binding.alias_of, self.package(thing.module))
            # A compiled module has no text to read, so its names count as foreign.
            return self.resolve(target) or Thing(target)
        if binding.alias_of and not thing.name and binding.alias_of != word:
            return self.walk(thing, dotted(binding.alias_of)) or own
        return own

    def package(self, module: Dotted) -> Dotted:
        return package_of(self.paths.get(module, "__init__.py"), module)

    def stars(self, module: Dotted) -> list[Thing]:
        """The modules that this one imports everything from, the last first."""
        source = self.source(module)
        imports = source.derive(imports_of) if source else []
        starred = (each for each in reversed(imports) if each.aliases[0].name == ("*",))
        return [Thing(each.source(self.package(module))) for each in starred]

    def _stars_with(self, module: Dotted, word: str) -> list[Thing]:
        return [each for each in self.stars(module) if self.exports(each.module, word)]

    def exports(self, module: Dotted, word: str) -> bool:
        """Whether `import *` would bring the word, if the module has it."""
        source = self.source(module)
        listed = source.derive(_exported) if source else None
        return not word.startswith("_") if listed is None else word in listed

    def bases(self, thing: Thing) -> list[Thing]:
        source, binding = self.source(thing.module), self.binding(thing)
        if not source or not binding or binding.kind != CLASS:
            return []
        head = source.derive(code_of)[binding.statement.start : binding.statement.end]
        listed = re.findall(r"[(,]\s*([\w.]+)\s*(?=[,)\[])", head)
        found = (self.walk(Thing(thing.module), dotted(base)) for base in listed)
        return [base for base in found if base and base != thing]

    def may_have(self, thing: Thing, word: str, seen: frozenset[Thing] = frozenset()) -> bool:
        """Whether a name that no statement binds may still be there when the code runs."""
        source = self.source(thing.module)
        if not source or thing in seen:
            return self.is_foreign(thing)
        if "__getattr__" in self.bindings(thing) and re.search(rf"\b{word}\b", source.text):
            return True
        lenders = self.bases(thing) if thing.name else self._stars_with(thing.module, word)
        # The standard library's base classes lend no name that a library would have declared.
        lenders = [each for each in lenders if each.module[0] not in sys.stdlib_module_names]
        return any(self.may_have(each, word, seen | {thing}) for each in lenders)


def _rank(path: str) -> tuple[bool, bool, int, str]:
    return path.endswith(".pyi"), "/__init__." not in path, path.count("/"), path
