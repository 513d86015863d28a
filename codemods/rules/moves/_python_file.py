"""Rewrites one Python file's imports of moved names, and its references to them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codemods.analysis.moves.python_names import Followed, PythonNames, any_word
from codemods.model.change import Edit
from codemods.model.moves import Kind, Move, is_compound
from codemods.model.prefixes import shared_length
from codemods.model.source import Source
from codemods.model.words import words_in
from codemods.syntax.python_imports import Alias, Dotted, Import, chains_in, looked_up_by_name
from codemods.syntax.python_references import Reference, usage_of
from codemods.syntax.python_variables import Variable, attributes_of, is_bound_once, variables_in

from ._python_imports import Item, rewrite_import
from ._python_locals import Locals
from ._python_spelling import Speller
from ._python_strings import mentions_in_prose, paths_in_strings


class FileRewriter:
    """`exported` has the file's imported names that other modules rely on."""

    def __init__(self, names: PythonNames, source: Source, exported: set[str]) -> None:
        self.edits: list[Edit] = []
        self.followed: list[tuple[int, Move]] = []
        self.problems: list[tuple[int, str]] = []
        self._names = names
        self._source = source
        self._exported = exported
        self._locals = Locals(names, source)
        self._speller = Speller(names, source, self._locals)
        self._rerouted: set[Alias] = set()  # the items that lost a use to another import
        self._moved = [
            (statement, alias, found)
            for statement, alias, path in names.imported_paths(source)
            if (found := names.follow(path)) and not self._locals.is_fallback(statement, alias)
        ]

    def run(self) -> None:
        names, source = self._names, self._source
        references = self._references()
        self._choose_names(
            {each.parts[0] for each in references if each.imports and each.is_rebound}
        )
        for reference in references:
            self._follow(reference)
        self._rewrite_imports(references)
        # A variable that is given the same value many times is followed once.
        for variable in {(v.name, v.value): v for v in source.derive(variables_in)}.values():
            self._follow_variable(variable)
        for start, end, path in paths_in_strings(source, names.packages):
            self._follow_string(start, end, path)
        for offset, parts in looked_up_by_name(source):
            if (found := self._follow_anywhere(parts)) and found.move.last == parts[-1]:
                self._report(offset, found)
        roots = {*self._locals.binders, *names.packages} - {"*"}
        for reference in mentions_in_prose(source, roots) if self.edits else ():
            self._follow_prose(reference)

    def _follow_anywhere(self, parts: Dotted) -> Followed | None:
        paths = self._names.paths_anywhere(self._source, parts)
        return next(filter(None, map(self._names.follow, paths)), None)

    def _follow_variable(self, variable: Variable) -> None:
        """The names that are reached through a variable that holds one of the library's modules."""
        names, source = self._names, self._source
        paths = (
            [variable.value]
            if variable.is_absolute
            else names.paths_anywhere(source, variable.value)
        )
        if not paths or paths[0][0] not in names.packages or variable.name in self._locals.binders:
            return
        path, held = paths[0], names.after(paths[0])
        is_sure = is_bound_once(source, variable)
        for reference in attributes_of(source, variable):
            rest = reference.parts[1:]
            found = names.follow((*path, *rest))
            if not held or not found or found.length <= len(path):
                continue
            # Anything but a new name in the same module may need an import.
            new = found.new or ()
            is_renamed = found.move.kind is Kind.PYTHON and new[: -len(rest)] == held
            if is_renamed and is_sure:
                self._respell(reference, (variable.name, *new[len(held) :]), found.move)
            else:
                self._report(reference.starts[1], found)

    def _references(self) -> list[Reference]:
        """Those that may change. LibCST is loaded only if the text shows that there are any."""
        old_words = words_in(self._source.text) & self._names.old_words
        chains = (c for c in self._source.derive(chains_in) if not old_words.isdisjoint(c))
        roots = {chain[0] for chain in chains if self._follow_anywhere(chain)}
        changing = {s.local(a) for s, a, found in self._moved if not (a.as_name and found.new)}
        roots |= changing - {"*"}
        # A name whose import keeps its meaning matters only where it is bound or meets an old word.
        patterns = [any_word(changing), rf"{any_word(roots)}(?!\.)", any_word(old_words)]
        found = usage_of(self._source, patterns).references if roots else []
        return [reference for reference in found if reference.parts[0] in roots]

    def _choose_names(self, rebound: set[str]) -> None:
        """An imported name follows its thing's new name, if nothing else depends on the old."""
        for statement, alias, found in self._moved:
            local = statement.local(alias)
            if (
                statement.module is None
                or not found.new
                or local in {"*", *rebound, *self._exported}
            ):
                continue
            is_plain = not any(each.as_name for _, each in self._locals.binders[local])
            is_optional = re.search(rf"\b{local}\s*=\s*None\b", self._source.text)
            is_free = is_plain and not is_optional and len(self._locals.targets(local)) == 1
            is_free = is_free and not self._locals.may_be_read_indirectly(statement, local)
            if is_free and self._locals.claim(found.new[-1], found.new):
                self._speller.renamed[local] = found.new[-1]

    def _follow(self, reference: Reference) -> None:
        names, parts, needed = self._names, reference.parts, self._speller.needed
        origins = list(names.origins(self._source, reference))
        known = [origin for origin in origins if origin]
        aliases = {origin.alias for origin in known}
        stale = [(each, found) for each in known if (found := names.follow(each.path_of(parts)))]
        if not stale or any(self._locals.is_fallback(o.statement, o.alias) for o in known):
            needed |= aliases
            return
        origin, found = stale[0]
        is_clear = not reference.is_rebound and all(
            each and (each.target == origin.target or each.alias.name == ("*",)) for each in origins
        )
        # Where the name may be something else too, only a spelling that stays is safe.
        spell = self._speller.spell if is_clear else self._speller.through
        spelling = spell(parts, origin, found)
        if not spelling or not (is_clear or spelling == parts):
            needed |= aliases
            self._report(reference.starts[0], found)
            return
        is_through_it = spelling[0] == self._speller.renamed.get(parts[0], parts[0])
        (needed if is_through_it else self._rerouted).update(aliases)
        self._respell(reference, spelling, found.move)

    def _report(self, offset: int, found: Followed) -> None:
        move = found.move
        if move.new:
            message = f"this may be {move.old}, which is now {move.new}; if it is, mend it by hand"
        else:
            message = f"{move.without_successor}; replace it by hand"
        self.problems.append((offset, message))

    def _respell(self, reference: Reference, spelling: Dotted, move: Move) -> None:
        """Only the parts that differ are replaced, so the line breaks in a long chain stay."""
        parts, starts = reference.parts, reference.starts
        if len(parts) == len(spelling):
            runs = [(i, i, new) for i, new in enumerate(spelling) if new != parts[i]]
        else:
            shortest = min(len(parts), len(spelling)) - 1
            head = min(shared_length(parts, spelling), shortest)
            tail = min(shared_length(parts[::-1], spelling[::-1]), shortest - head)
            runs = [(head, len(parts) - tail - 1, ".".join(spelling[head : len(spelling) - tail]))]
        for first, last, text in runs:
            self.edits.append(
                self._source.edit(starts[first], starts[last] + len(parts[last]), text)
            )
            self.followed.append((starts[0], move))

    def _rewrite_imports(self, references: list[Reference]) -> None:
        replaced: dict[Import, dict[Alias, Item | None]] = defaultdict(dict)
        for statement, alias in self._unused(references):
            replaced[statement][alias] = None
        for statement, alias, found in self._moved:
            if alias in replaced.get(statement, ()):
                continue
            if found.new:
                replaced[statement][alias] = self._new_item(statement, alias, found.new)
                self.followed.append((alias.start, found.move))
            else:
                self._report(alias.start, found)
        added = self._speller.added
        for statement in sorted({*replaced, *added}):
            self.edits += rewrite_import(
                self._source, statement, replaced[statement], added[statement]
            )

    def _unused(self, references: list[Reference]) -> Iterator[tuple[Import, Alias]]:
        """The items whose every use went to another import."""
        seen, gone = {each.starts[0] for each in references}, self._rerouted - self._speller.needed
        for local, binders in self._locals.binders.items():
            if local == "*" or local in self._exported or gone.isdisjoint(a for _, a in binders):
                continue
            # The references are those of an excerpt, so the rest of the text must have no others.
            if not self._locals.is_used_beyond(local, seen):
                for statement, alias in binders:
                    is_gone = not self._names.after(self._locals.imported(statement, alias))
                    if alias in gone and (statement.module or alias.as_name or is_gone):
                        yield statement, alias

    def _new_item(self, statement: Import, alias: Alias, new: Dotted) -> Item:
        local = statement.local(alias)
        if statement.module is not None:
            item = Item.binding(new, self._speller.renamed.get(local, local))
            is_reexport = alias.as_name == alias.name[-1]
            return item._replace(as_name=alias.as_name) if is_reexport else item
        # `import a.b` binds `a`, which the file may use for more than `b`.
        top = self._names.after((local,)) if not alias.as_name and new[0] != local else None
        if top and (alias in self._speller.needed or local in self._exported):
            self._speller.added[statement].append(Item.binding(top, local))
        return Item(None, ".".join(new), alias.as_name)

    def _follow_string(self, start: int, end: int, path: Dotted) -> None:
        found = self._names.follow(path)
        if not found or self._names.moves.follow(Kind.STRING, ".".join(path)):
            return
        if found.new:
            self.edits.append(self._source.edit(start, end, ".".join(found.new)))
            self.followed.append((start, found.move))
        else:
            self._report(start, found)

    def _follow_prose(self, reference: Reference) -> None:
        """Docstrings and comments keep in step with the code, but never cause an import."""
        names, parts = self._names, reference.parts
        binders = self._locals.binders.get(parts[0])
        origin = names.origin(self._source, *binders[0], parts) if binders else None
        found = names.follow(origin.path_of(parts) if origin else parts)
        start = reference.starts[0]
        is_example = ">>>" in self._source.text[self._source.line_start(start) : start]
        if not found or not found.new or not (parts[1:] or is_compound(parts[0]) or is_example):
            return
        is_short = origin and not origin.is_top_package
        spelling = self._speller.through(parts, origin, found) if origin and is_short else found.new
        if spelling:
            self._respell(reference, spelling, found.move)
