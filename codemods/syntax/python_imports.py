"""The import statements of a Python file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_outline import NAME, code_of

Dotted = tuple[str, ...]

IMPORT_START = r"(?:lazy[ \t]+)?(?:from|import)\b"
_KEYWORD = regex(r"import\b(?<![\w.]import)[ \t]*(\([^()]*\)|[^\n;]*)", re.A)
_FROM = regex(r"\bfrom[ \t]*([\w\x80-\xff. \t]+?)[ \t]*$", re.A)
_LAZY = regex(r"\blazy[ \t]+$", re.A)
_ALIAS = regex(rf"(\*|{NAME}(?:[ \t]*\.[ \t]*{NAME})*)(?:\s+as\s+({NAME}))?", re.A)
_CHAIN = regex(rf"{NAME}(?:(?:\.|\s*\n\s*\.){NAME})*", re.A)


class Alias(NamedTuple):
    """One item of an import statement."""

    name: Dotted
    as_name: str | None
    start: int
    end: int


class Import(NamedTuple):
    start: int
    end: int
    module: str | None  # what follows `from`, with its leading dots
    module_start: int
    module_end: int
    aliases: tuple[Alias, ...]
    is_lazy: bool = False  # `start` is then that of the keyword `lazy`.

    def local(self, alias: Alias) -> str:
        """The name that the item binds."""
        return alias.as_name or alias.name[0]

    def source(self, package: Dotted) -> Dotted:
        """The module after `from` in full, for a file in this package."""
        written = self.module or ""
        dots = len(written) - len(written.lstrip("."))
        base = package[: len(package) - dots + 1] if dots else ()
        return (*base, *filter(None, written.split(".")))

    def target(self, alias: Alias, package: Dotted) -> Dotted:
        """What the bound name stands for. `import a.b` binds only `a`."""
        if self.module is None:
            return alias.name if alias.as_name else alias.name[:1]
        return (*self.source(package), *alias.name)


def dotted(text: str) -> Dotted:
    return tuple("".join(text.split()).split("."))


def imports_of(source: Source) -> list[Import]:
    code = source.derive(code_of) if "import" in source.text else ""
    found = []
    for match in _KEYWORD.finditer(code):
        aliases = tuple(
            Alias(dotted(each[1]), each[2], *each.span())
            for each in _ALIAS.finditer(code, *match.span(1))
        )
        line = code.rfind("\n", 0, match.start()) + 1
        origin = _FROM.search(code, line, match.start())
        lazy = _LAZY.search(code, line, (origin or match).start())
        start, end = (lazy or origin or match).start(), match.start() + len(match[0].rstrip())
        module, span = ("".join(origin[1].split()), origin.span(1)) if origin else (None, (0, 0))
        if aliases:
            found.append(Import(start, end, module, *span, aliases, bool(lazy)))
    return found


def binders_of(source: Source) -> dict[str, list[tuple[Import, Alias]]]:
    """The import items that bind each local name, in any scope."""
    binders: dict[str, list[tuple[Import, Alias]]] = {}
    for statement in source.derive(imports_of):
        for alias in statement.aliases:
            binders.setdefault(statement.local(alias), []).append((statement, alias))
    return binders


def looked_up_by_name(source: Source) -> Iterator[tuple[int, Dotted]]:
    """The attributes that `getattr` and its kin name in a string, each with its object."""
    pattern = r"""\b(?:getattr|hasattr|setattr|patch\.object)\(\s*([\w.]+),\s*["'](\w+)["']"""
    for found in (
        re.finditer(pattern, source.text)
        if "attr(" in source.text or "patch." in source.text
        else ()
    ):
        if source.derive(code_of)[found.start()] != " ":
            yield found.start(2), (*dotted(found[1]), found[2])


def chains_in(source: Source) -> set[Dotted]:
    """Every dotted name in the text, even in a string or a comment."""
    return {
        *map(dotted, set(_CHAIN.findall(source.text))),
        *(n for _, n in looked_up_by_name(source)),
    }
