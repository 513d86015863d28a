"""Writes an import statement with other items, in the form that it had."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import IMPORT_START, Alias, Dotted, Import
from codemods.syntax.python_outline import code_of, statement_at

_IMPORT = regex(IMPORT_START)


class Item(NamedTuple):
    """`from module import name as as_name`, or without a module, `import name as as_name`."""

    module: str | None
    name: str
    as_name: str | None = None

    @staticmethod
    def binding(path: Dotted, local: str) -> Item:
        """The import that binds the path to the local name."""
        module = ".".join(path[:-1]) or None
        return Item(module, path[-1], local if local != path[-1] else None)

    @property
    def text(self) -> str:
        return f"{self.name} as {self.as_name}" if self.as_name else self.name


def item_of(statement: Import, alias: Alias) -> Item:
    return Item(statement.module, ".".join(alias.name), alias.as_name)


def rewrite_import(
    source: Source, statement: Import, replaced: dict[Alias, Item | None], added: list[Item]
) -> Iterator[Edit]:
    """An alias that is replaced by None is dropped."""
    slots = [(a, replaced.get(a, item_of(statement, a))) for a in statement.aliases]
    items = list(dict.fromkeys([*filter(None, (item for _, item in slots)), *added]))
    if not items:
        yield _removal(source, statement)
        return
    module = (
        statement.module if any(i.module == statement.module for i in items) else items[0].module
    )
    inside = [item for item in items if item.module == module]
    # `import *` stands alone, and so by custom does each plain import that is new.
    inside = [item for item in inside if item.name == "*"] or inside
    if module is None:
        inside = [item for item in inside if item not in added] or inside[:1]
    others = [item for item in items if item not in inside]
    if (module is None) != (statement.module is None):
        yield source.edit(statement.start, statement.end, _written(statement, module, inside))
    else:
        if module and module != statement.module:
            yield source.edit(statement.module_start, statement.module_end, module)
        yield from _relist(source, statement, {i: a for a, i in reversed(slots) if i}, inside)
    if others:
        yield _after(source, statement, others)


def _written(original: Import, module: str | None, items: list[Item]) -> str:
    """A lazy import may break a cycle, so whatever takes over from it is lazy too."""
    names = ", ".join(item.text for item in items)
    text = f"from {module} import {names}" if module else f"import {names}"
    return f"lazy {text}" if original.is_lazy else text


def _order(text: str) -> tuple[bool, bool, str]:
    """As isort has it: constants, then classes, then the rest."""
    name = text.partition(" ")[0]
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), name.lower()


def _relist(
    source: Source, statement: Import, places: dict[Item, Alias], items: list[Item]
) -> Iterator[Edit]:
    aliases, text = statement.aliases, source.text
    gaps = {a: text[a.end : b.start] for a, b in pairwise(aliases)}
    start, end = aliases[0].start, aliases[-1].end
    is_listed_down = (
        not text[source.line_start(start) : start].strip() and "(" in text[statement.start : start]
    )
    usual = f",\n{source.indent_at(start)}" if is_listed_down else ", "
    old = [text[alias.start : alias.end] for alias in aliases]
    # A comment belongs to the name before it, so names with comments stay in their order.
    if "#" not in text[start : statement.end] and old == sorted(old, key=_order):
        items = sorted(items, key=lambda item: _order(item.text))
        after = [*gaps.values(), *[usual] * len(items)]
    else:
        after = [gaps.get(places[item], usual) if item in places else usual for item in items]
    listed = "".join(item.text + gap for item, gap in zip(items[:-1], after, strict=False))
    if listed + items[-1].text != text[start:end]:
        yield source.edit(start, end, listed + items[-1].text)


def _has_its_line(source: Source, statement: Import) -> bool:
    code = source.derive(code_of)
    line = statement_at(source, statement.start)
    return bool(
        line and line.start == statement.start and not code[statement.end : line.end].strip()
    )


def _after(source: Source, statement: Import, items: list[Item]) -> Edit:
    groups: dict[object, list[Item]] = {}
    for item in items:
        groups.setdefault(item.module if item.module and item.name != "*" else item, []).append(
            item
        )
    lines = [
        _written(statement, group[0].module, sorted(group, key=lambda item: _order(item.text)))
        for group in groups.values()
    ]
    if not _has_its_line(source, statement):
        return source.insert(statement.end, "".join(f"; {line}" for line in lines))
    indent = source.indent_at(statement.start)
    return source.insert_below(statement.end, "\n".join(indent + line for line in lines))


def _removal(source: Source, statement: Import) -> Edit:
    """A block needs a statement, and the others in it may be dropped too."""
    line = statement_at(source, statement.start)
    code = source.derive(code_of)
    rest = line.parent.block if line and line.parent else []
    is_last = rest and all(_IMPORT.match(code, each.start) for each in rest)
    if not _has_its_line(source, statement) or (is_last and rest[0] is line):
        return source.edit(statement.start, statement.end, "pass")
    return source.edit(source.line_start(statement.start), source.next_line(statement.end))
