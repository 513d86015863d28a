"""Rewrites the uses of moved names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.languages import is_header
from codemods.model.moves import Kind, Move
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.heads import CLASS, NAMESPACE
from codemods.syntax.cpp.lexer import (
    code_of,
    occurrences,
    skip_space,
    spliced_words,
    statement_before,
    token_before,
)
from codemods.syntax.cpp.lookup import OUTSIDE, Meaning
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.names import (
    ALIAS,
    FORWARD,
    IMPORT,
    PARAMETER,
    Declaration,
    Path,
    Written,
    declaration_at,
    qualified_at,
    written_at,
)

from .context import Context
from .declarations import add_using, move_forward_declaration, rename_namespace
from .meaning import Resolver
from .replacements import Demand
from .table import Table, as_path
from .uses import Role, State, Use

_CALL = regex(r"\s*(?:<[^;{}()]*>\s*)?\(")


class _Reading(NamedTuple):
    """How a name stands in the code."""

    written: Written
    parts: Path  # the name to look up
    is_qualifier: bool
    is_special_member: bool  # a constructor or a destructor
    in_code: bool  # not in a macro's body
    declaration: Declaration | None


class Symbols:
    """The moved names in one file."""

    def __init__(
        self, table: Table, resolver: Resolver, source: Source, demands: list[Demand]
    ) -> None:
        """It adds to `demands` the names whose header the file now needs."""
        self._demands = demands
        self._table = table
        self._resolver = resolver
        self._source = source
        self._code = source.derive(code_of)
        self._outline = table.graph.outline(source)
        self._is_copy = source.path in table.copies
        self._settled_from = len(self._code)
        self._context = Context(table.graph, source)
        self._bare: dict[Path, list[tuple[Written, Use]]] = {}

    def follow(self, names: set[str]) -> Iterator[Use]:
        found = [(at, name) for name in names for at in occurrences(self._code, name)]
        uses = []
        # From the end, so that a name is seen before its qualifier, which its edit may replace.
        for offset, name in sorted(found, reverse=True):
            written = self._written(offset, name) if offset < self._settled_from else None
            if written and (use := self._follow(written)):
                uses.append(use)
        if uses:
            self._outline.require_balance()
        yield from self._with_using(uses[::-1])
        yield from self._spliced()

    def _written(self, offset: int, name: str) -> Written | None:
        if self._table.is_fallback(self._source, offset):
            return None
        if not self._outline.code.startswith(name, offset):
            macro = macro_at(self._source, offset)
            if not macro or name in macro.parameters:
                return None
        if token_before(self._code, offset)[0] == "~" and re.match(
            r"\s*\(\s*\)", self._code[offset + len(name) :][:40]
        ):
            return Written(("~", name), offset, offset, offset + len(name))
        return written_at(self._code, offset, name)

    def _follow(self, written: Written) -> Use | None:
        source, code = self._source, self._code
        is_destructor = written.parts[0] == "~"
        parts = written.parts[is_destructor:]
        in_code = not macro_at(source, written.last) and not is_destructor
        declaration = declaration_at(self._outline, written) if in_code else None
        if declaration:
            scope = self._resolver.lookup.path_of(source, declaration.scope)
            path = (*scope, *declaration.inner, parts[-1])
            clash = self._resolver.conflicts.clash(source, written.start, path, declaration.kind)
            if clash or declaration.kind != IMPORT:
                return clash or self._declared(written, declaration, path)
        before = statement_before(code, written.start)
        is_qualifier = code.startswith("::", skip_space(code, written.end)) or bool(
            re.search(r"\bnamespace(?:\s+\w+\s*=)?\s*$", before)
        )
        if in_code and len(parts) == 1 and not is_qualifier and self._context.is_parameter(written):
            return None
        if len(parts) > 1 and parts[-1] == parts[-2]:  # a constructor, named after its class
            parts, is_destructor = parts[:-1], True
        # An alias is not declared until its end, so `using A = A;` names another `A`.
        alias = re.search(rf"\busing\s+{parts[0]}\s*=[^=]*$", before)
        offset = written.start - len(alias[0]) if alias else written.start
        meanings = self._resolver.before(source, offset, parts, is_qualifier)
        if not meanings and len(parts) == 1 and not is_qualifier:
            meanings = self._implied(written, is_destructor)
        moved = [m for m in meanings if self._is_moved(m, is_qualifier)]
        if moved:
            reading = _Reading(written, parts, is_qualifier, is_destructor, in_code, declaration)
            return self._follow_moved(reading, moved, meanings)
        if is_destructor:
            return None
        if not meanings and (move := self._resolver.is_suspect(source, parts)):
            if not move.new:
                return self._gone(move, written)._replace(state=State.UNDECLARED)
            use = self._obstacle(move, written, "nothing in sight declares this name, so it")
            return use._replace(state=State.UNDECLARED)
        return self._keep_own(written, is_qualifier, meanings)

    def _implied(self, written: Written, is_destructor: bool) -> list[Meaning]:
        """A bare name may get its scope from an object, an argument or a macro."""
        resolver, name = self._resolver, written.parts[-1]
        if not (reached := resolver.in_reach(self._source, name)):
            return []
        if is_destructor:
            return [] if resolver.is_also_own(name) else reached
        if qualifier := self._context.qualifier_in_macro(written):
            return resolver.before(self._source, written.start, (*qualifier, name), False)
        return [m for m in reached if self._context.has_argument_from(written, m.path[0])]

    def _follow_moved(
        self, reading: _Reading, moved: list[Meaning], meanings: list[Meaning]
    ) -> Use | None:
        written, parts, old = reading.written, reading.parts, moved[0].path
        move = self._table.names[old]
        if not move.new:
            return self._gone(move, written) if len(moved) == len(meanings) else None
        new = as_path(move.new)
        if (
            move.includes
            and any(each.kind == OUTSIDE for each in moved)
            and self._needs_header(written)
        ):
            self._demands.append(Demand(move, written.start))
        if new == old:
            return None
        # A using-declaration, a base class and the class's own body keep the name in reach.
        # A qualified name that also led to the old namespace would now look past it.
        is_in_reach = (any if len(parts) == 1 else all)(m.kind == IMPORT for m in moved) or (
            self._is_copy and reading.in_code and len(parts) == 1
        )
        enclosing = self._resolver.lookup.enclosing(self._source, written.start)
        is_in_reach |= len(parts) == 1 and moved[0].kind == CLASS and old in enclosing
        if reading.is_special_member or (
            is_in_reach and not self._resolver.is_taken(self._source, written.start, old)
        ):
            return self._replace(move, written._replace(start=written.last), new[-1:])
        if obstacle := self._obstacle_to(reading, move, meanings):
            return obstacle
        spelling = self._resolver.after(self._source, written.start, parts, old, new)
        is_taken = self._resolver.is_taken(self._source, written.start, old)
        if reading.declaration and is_taken:
            # The declaration would clash under its new name, so each use is spelled in full.
            return self._drop_import(move, written)
        # A using-declaration needs a qualifier, and so does a name that the project has too.
        if (reading.declaration or is_taken) and len(spelling) == 1:
            spelling = ("", *new)
        use = self._replace(move, written, spelling)
        is_bare = (
            len(parts) == 1 if move.was_alias else new[-1:] == parts and not reading.is_qualifier
        )
        if use and reading.in_code and is_bare and spelling[1:]:
            self._bare.setdefault(old, []).append((written, use))
        return use

    def _needs_header(self, written: Written) -> bool:
        """A macro's body needs it only where the macro is used."""
        return not macro_at(self._source, written.last)

    def _drop_import(self, move: Move, written: Written) -> Use:
        source, code = self._source, self._code
        keyword, start = token_before(code, written.start)
        end = skip_space(code, written.end) + 1
        if keyword != "using" or code[end - 1] != ";":
            return self._obstacle(move, written, "the new name is taken here, and this")
        rest = code[source.line_start(start) : start] + code[end : source.line_end(end)]
        edit = source.edit(start, end) if rest.strip() else source.delete_lines(start, end)
        return self._change(move, written, [edit])

    def _obstacle_to(self, reading: _Reading, move: Move, meanings: list[Meaning]) -> Use | None:
        """Why writing the new name here would not do, if it would not."""
        written, old, new = reading.written, as_path(move.old), as_path(move.new or "")
        # Two old names that lead to the same new one are not ambiguous.
        if others := [m for m in meanings if self._table.new_path(m.path) != new]:
            other = re.sub(r"@\d+:\d+", "(local)", "::".join(others[0].path))
            reason = f"depending on where it is compiled, it may be {other}, or it"
            return self._obstacle(move, written, reason)
        if reading.in_code and (
            (self._context.defines_member(written) and not self._may_define(written, old, new))
            or (
                self._context.is_operand(written, old)
                and not move.was_alias
                and not self._table.keeps_its_neighbours(old)
            )
        ):
            return self._misplaced(move, written)
        if self._context.is_macro_fragment(written):
            return self._obstacle(move, written, "a macro builds a name from this, and that")
        return None

    def _keep_own(
        self, written: Written, is_qualifier: bool, meanings: list[Meaning]
    ) -> Use | None:
        """Spell the project's own name in full where a new upstream name would capture it."""
        resolver, parts, after = self._resolver, written.parts, skip_space(self._code, written.end)
        if not resolver.conflicts.may_capture(parts):
            return None
        member = qualified_at(self._code, after)[1:2] if self._code.startswith("::", after) else ()
        uses = [(self._source, written.start, meanings)]
        if macro := macro_at(self._source, written.last):
            places = resolver.expansions(macro, {macro.name})
            uses = [(*at, resolver.lookup.meant(*at, parts, is_qualifier)) for at in places]
        paths = {meaning.path for _, _, found in uses for meaning in found}
        for source, offset, found in uses:
            if not found or any(meaning.kind == OUTSIDE for meaning in found):
                continue
            site, own = resolver.lookup.site(source, offset), {meaning.path for meaning in found}
            if move := resolver.conflicts.shadowing_move(site, parts, member, is_qualifier, own):
                if len(paths) == 1 and all(found for _, _, found in uses):
                    return self._replace(move, written, ("", *paths.pop()))
                remedy = "which would hide this name; write it in full"
                return resolver.conflicts.obstacle(self._source, written.start, move, remedy)
        return None

    def _is_moved(self, meaning: Meaning, is_qualifier: bool) -> bool:
        move = self._table.names.get(meaning.path)
        return bool(move and meaning.kind != ALIAS and (move.kind is Kind.SYMBOL or is_qualifier))

    def _declared(self, written: Written, declaration: Declaration, path: Path) -> Use | None:
        source, table = self._source, self._table
        move = table.names.get(path)
        if (
            not move
            or move.new in (None, move.old)
            or self._is_copy
            or declaration.kind in (PARAMETER, ALIAS)
        ):
            return None
        new, edits = as_path(move.new or ""), None
        if table.keeps_its_neighbours(path):
            return self._replace(move, written, new[-1:])
        if declaration.kind == NAMESPACE and move.kind is Kind.NAMESPACE:
            edits = rename_namespace(source, self._outline, written, path, new)
        elif declaration.kind == FORWARD:
            edits = move_forward_declaration(table, source, declaration.scope, written, new)
        elif declaration.kind == CLASS and not declaration.scope.head.name and path[1:]:
            return None  # in an unnamed namespace, it is another class
        return self._change(move, written, edits) if edits else self._misplaced(move, written)

    def _may_define(self, written: Written, old: Path, new: Path) -> bool:
        here = self._outline.at(written.last).path
        return new[: len(here)] == here or self._table.keeps_its_neighbours(old)

    def _replace(self, move: Move, written: Written, parts: Path) -> Use | None:
        text, start = "::".join(parts), written.start
        self._settled_from = start
        if start < written.last and parts[:-1] == written.parts[:-1]:
            text, start = parts[-1], written.last
        if text == self._code[start : written.end]:
            return None
        if text.startswith(":") and self._code[start - 1 : start] == ":":
            text = " " + text
        return self._change(move, written, [self._source.edit(start, written.end, text)])

    def _change(self, move: Move, written: Written, edits: list[Edit]) -> Use:
        message = f"{move.old} is now {move.new}"
        return self._table.rewritable(self._source, written.start, move, Role.NAME, message, edits)

    def _obstacle(self, move: Move, written: Written, reason: str) -> Use:
        message = (
            f"{reason} may be {move.old}, which is now {move.new}; "
            "write the name that it means in full, and run again"
        )
        return self._use(move, written, State.ENTANGLED, message)

    def _misplaced(self, move: Move, written: Written) -> Use:
        message = (
            f"this declares a part of {move.old}, which is now {move.new}; "
            "move it to the new namespace by hand, and run again"
        )
        return self._use(move, written, State.ENTANGLED, message)

    def _gone(self, move: Move, written: Written) -> Use:
        return self._use(move, written, State.GONE, f"{move.without_successor}; replace it by hand")

    def _use(self, move: Move, written: Written, state: State, detail: str) -> Use:
        return self._table.use(self._source, written.start, move, Role.NAME, state, detail)

    def _with_using(self, uses: list[Use]) -> Iterator[Use]:
        """Trades the edits of bare uses for one using-declaration.

        That is done where it was asked for, and for an alias, which was such a declaration itself.
        """
        source, replaced = self._source, set()
        is_asked = self._table.tree.options.qualify == "using" and not is_header(source.path)
        by_new: dict[Path, list[tuple[Written, Use]]] = {}
        for old, bare in self._bare.items():
            # A call reads well with a qualifier, while a type is written far more often.
            is_type = old[-1][0].isupper() or not all(
                _CALL.match(self._code, written.end) for written, _ in bare
            )
            if is_asked or (self._table.names[old].was_alias and is_type):
                by_new.setdefault(self._table.new_path(old) or old, []).extend(bare)
        for new, bare in by_new.items():
            first, use = min(bare, key=lambda each: each[0].start)
            offsets = [written.start for written, _ in bare]
            if using := add_using(self._resolver, self._table, source, offsets, use.move):
                replaced |= {use for _, use in bare}
                yield self._change(use.move, first, [using.edit])._replace(declares=using.declares)
                renamed = (self._replace(use.move, written, new[-1:]) for written, use in bare)
                yield from filter(None, renamed)
        yield from (use for use in uses if use not in replaced)

    def _spliced(self) -> Iterator[Use]:
        for offset, word in spliced_words(self._source.text):
            for path, move in self._table.names.items():
                if path[-1] == word and move.new:
                    written = Written(path, offset, offset, offset)
                    yield self._obstacle(move, written, "a backslash splits this name, and it")
