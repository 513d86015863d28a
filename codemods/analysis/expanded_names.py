"""Finds out whether the project's macros declare a name that they hold or are given."""

from collections.abc import Iterator
from functools import cache, partial

from codemods.analysis.own_names import Clash, Declarations
from codemods.model.errors import Unreadable
from codemods.model.languages import CPP
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.expansion import Expander
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.lexer import code_of, occurrences, statements_of
from codemods.syntax.cpp.macros import Macro, definitions_in, macro_at


class Expansions:
    def __init__(self, tree: Tree) -> None:
        self._declared = cache(_declared)
        self._with_list = cache(_with_list)

    def clash(self, graph: IncludeGraph, unit: Source, clash: Clash) -> Clash | None:
        """The clash as it stands once the unit's macros are expanded, if it does."""
        for source, macro in self._calls(graph, unit, clash):
            try:
                found = self._declared(graph, source, macro, clash.name)
            except Unreadable:
                return clash
            if found:
                return found._replace(source=clash.source, offset=clash.offset)
        return None

    def _calls(
        self, graph: IncludeGraph, unit: Source, clash: Clash
    ) -> Iterator[tuple[Source, str]]:
        """Each file with a macro whose calls there may yield the name."""
        holder, files = clash.source, graph.reach(unit)
        for macro in clash.macros:
            if definitions_in(holder, macro):
                yield from _users(graph, files, macro)
            elif macro and graph.macro(holder, macro):
                yield holder, macro
            else:  # The file is a list, and those that include it say what its entries mean.
                for source in _naming(graph, files, holder.path.rpartition("/")[2]):
                    yield self._with_list(graph, source, holder), macro


def _naming(graph: IncludeGraph, files: int, name: str) -> list[Source]:
    def has_it(node: Node) -> bool:
        return isinstance(node, Source) and name in node.text

    found = graph.members(graph.subset(files, (_naming, name), has_it))
    return [node for node in found if isinstance(node, Source)]


def _users(graph: IncludeGraph, files: int, macro: str) -> Iterator[tuple[Source, str]]:
    """The files that name the macro, or another macro that calls it."""
    names = [macro]
    for name in names:
        for source in _naming(graph, files, name):
            yield source, name
            outer = (macro_at(source, at) for at in occurrences(source.derive(code_of), name))
            names += sorted({each.name for each in outer if each}.difference(names))


def _with_list(graph: IncludeGraph, source: Source, listed: Source) -> Source:
    text = source.text
    for include, target in reversed(graph.edges(source)):
        if target is listed:
            text = text[: include.directive.start] + listed.text + text[include.directive.end :]
    return _with_text(source, text)


def _with_text(source: Source, text: str) -> Source:
    return Source(source.path, text.encode("latin-1"), CPP)


def _declared(graph: IncludeGraph, source: Source, macro: str, name: str) -> Clash | None:
    pieces: list[str] = []
    code, position = source.derive(statements_of), 0
    for offset in occurrences(code, macro) if macro else ():
        if offset >= position:
            text, end = Expander(partial(_macro_for, graph, source, offset)).call_at(code, offset)
            pieces += (source.text[position:offset], "\n", text.strip(), "\n")
            position = end
    if macro and not any(name in piece for piece in pieces[2::4]):
        return None
    expanded = _with_text(source, "".join([*pieces, source.text[position:]]))
    found = Declarations(expanded).declaration(graph, name)
    return found if found and not found.macros else None


def _macro_for(graph: IncludeGraph, source: Source, offset: int, name: str) -> Macro | None:
    """A file may define a macro anew for each use of a list, so its last definition counts."""
    if earlier := [each for each in definitions_in(source, name) if each.body_start < offset]:
        return earlier[-1]
    found = graph.macro(source, name)
    return found[1] if found else None
