"""Works out where each Python module and name went, as a package's users would write it."""

from collections.abc import Iterator
from functools import cache

from codemods.model.moves import Kind, Move
from codemods.model.prefixes import shared_length
from codemods.syntax.python_imports import Dotted, imports_of
from codemods.syntax.python_modules import CLASS, IMPORT, Thing

from .evidence import Evidence
from .history import History
from .interest import Interest
from .python_members import Members
from .python_successors import Successors, is_private


def _joined(name: Dotted) -> str:
    return ".".join(name)


class PythonHistory:
    def __init__(
        self,
        history: History,
        evidence: Evidence,
        old: dict[str, str],
        new: dict[str, str],
        interest: Interest,
    ) -> None:
        self._successors = successors = Successors(history, evidence, old, new)
        self._old, self._new = successors.old, successors.new
        self._interest = interest
        self._moves: dict[tuple[Kind, str], Move] = {}
        # For each old path: what it meant, and the path that the moves so far make of it.
        self._seen: dict[Dotted, tuple[Thing, Dotted | None] | None] = {}
        self._members = Members(history, evidence, successors)
        self._member_moves = cache(self._members.moves)

    def moves(self) -> list[Move]:
        paths = self._interest.python_paths({name[0] for name in self._old.paths})
        for path in [p for p in paths if p[-1] == "*"]:
            names = filter(self._interest.in_python, self._names_in(path[:-1], set()))
            paths |= {(*path[:-1], name) for name in names}
        if not (paths or self._interest.is_complete):
            return []
        for path in sorted(paths | set(self._own_paths())):
            self._visit(path)
        words = {move.last for move in self._moves.values() if move.kind is Kind.ATTRIBUTE}
        shared = self._members.still_written(words)
        return [
            move._replace(is_shared=move.kind is Kind.ATTRIBUTE and move.last in shared)
            for move in self._moves.values()
        ]

    def _own_paths(self) -> Iterator[Dotted]:
        """The classes whose members may be used, or for complete moves, all public paths."""
        changed = self._successors.changed
        for module in self._old.paths if self._interest.is_complete else ():
            if module in changed or module == self._old.package(module) or self._old.stars(module):
                yield module
                yield from ((*module, name) for name in self._names_in(module, set()))
        for module in changed:
            if any(map(self._interest.in_python, self._members.lost_words(module))):
                bindings = self._old.bindings(Thing(module)).items()
                yield from ((*module, name) for name, each in bindings if each.kind == CLASS)

    def _names_in(self, module: Dotted, seen: set[Dotted]) -> Iterator[str]:
        """What a module offers. What a plain module imports for its own use does not count."""
        if module in seen:
            return
        seen.add(module)
        is_package, source = module == self._old.package(module), self._old.source(module)
        for name, binding in self._old.bindings(Thing(module)).items():
            is_listed = source and "__all__" in source.text and self._old.exports(module, name)
            if (
                name != "*"
                and not is_private(name)
                and (binding.kind != IMPORT or is_package or is_listed)
            ):
                yield name
        for star in self._old.stars(module):
            names = self._names_in(star.module, seen)
            yield from (name for name in names if self._old.exports(star.module, name))

    def _visit(self, path: Dotted) -> tuple[Thing, Dotted | None] | None:
        if path not in self._seen:
            self._seen[path] = self._judge(path)
        return self._seen[path]

    def _judge(self, path: Dotted) -> tuple[Thing, Dotted | None] | None:
        """Notes a move if the path needs one, beyond those of its own prefixes."""
        expected: Dotted | None = path
        if path[1:]:
            if not (outer := self._visit(path[:-1])) or outer[0].name:
                return None
            expected = outer[1] and (*outer[1], path[-1])
        is_module = self._old.has(path)
        thing = self._old.resolve(path)
        if is_module and not (thing and thing.name):
            thing = Thing(path)
        if not thing or (path[1:] and outer and self._old.is_foreign(outer[0])):
            return None
        if expected and self._is_served(expected):
            return None
        if not (expected and self._still_means(path, expected, thing)):
            expected = self._add(path, thing, expected)
        if thing.name and expected:
            for move in self._member_moves(thing, self._new.resolve(expected)):
                if self._interest.in_python(move.last):
                    self._add_member(path, move)
        return thing, expected

    def _is_served(self, path: Dotted) -> bool:
        """Whether no statement binds the path, though the code may still do so when it runs."""
        new = self._new
        outer = new.resolve(path[:-1]) if path[1:] and not new.resolve(path) else None
        return bool(outer and new.may_have(outer, path[-1]))

    def _still_means(self, path: Dotted, expected: Dotted, thing: Thing) -> bool:
        new = self._new
        if thing == Thing(path) and new.has(expected):
            return True
        found = new.resolve(expected) if expected[1:] else None
        if not found or thing == Thing(
            path
        ):  # A module that is only an attribute cannot be imported.
            return False
        # The same word may be something else now, below a module that moved or in a changed one.
        is_redefined = thing.name and found == thing and self._successors.is_rewritten(thing)
        successor = self._successors.of(thing) if expected != path or is_redefined else None
        return not successor or successor.thing in (None, found)

    def _add(self, path: Dotted, thing: Thing, expected: Dotted | None) -> Dotted | None:
        successor = self._successors.of(thing, self._exporter(path))
        kind = Kind.PYTHON if thing.name or self._old.is_foreign(thing) else Kind.MODULE
        new = self._best_path(successor.thing, path, expected, kind) if successor.thing else None
        note = successor.note
        if new == path:
            return path
        if new and kind is Kind.MODULE and any(map(is_private, new)) > any(map(is_private, path)):
            note, new = f"it became the private {_joined(new)}", None
        move = Move(kind, _joined(path), note=note)
        if new:
            move = move._replace(new=_joined(new), is_loaded=self._is_loaded(new))
        self._moves[Kind.PYTHON, move.old] = move
        return new

    def _exporter(self, path: Dotted) -> Thing:
        """The module that binds the path's last name, with that name."""
        outer = self._seen.get(path[:-1])
        return Thing(outer[0].module if outer else (), path[-1:])

    def _add_member(self, path: Dotted, move: Move) -> None:
        old, new = (name and f"{_joined(path)}.{name}" for name in (move.old, move.new))
        self._moves[move.kind, old or ""] = move._replace(old=old or "", new=new)

    def _best_path(
        self, thing: Thing, old: Dotted, expected: Dotted | None, kind: Kind
    ) -> Dotted | None:
        """The public path to the thing that is most like the old one."""
        own = (*thing.module, *thing.name)
        if kind is Kind.MODULE and self._old.has(old):
            return own
        if expected and self._new.resolve(in_place := (*expected[:-1], own[-1])) == thing:
            return in_place
        homes = {path[:length] for path in (own, expected or old) for length in range(1, len(path))}
        paths = [(*home, own[-1]) for home in homes if self._new.has(home)]
        paths = [p for p in paths if self._new.resolve(p) == thing and self._offers(p, own)]
        return min(
            paths,
            key=lambda p: (any(map(is_private, p)), -shared_length(p, old), len(p), p),
            default=own,
        )

    def _offers(self, path: Dotted, own: Dotted) -> bool:
        return path == own or path[:-1] == self._new.package(path[:-1])

    def _is_loaded(self, path: Dotted) -> bool:
        """Whether each package on the way imports the next."""
        for length in range(1, len(path)):
            package, inner = path[:length], path[: length + 1]
            source = self._new.source(package)
            targets = (
                (*each.source(package), *alias.name)
                for each in (source.derive(imports_of) if source else ())
                for alias in each.aliases
                if source and source.line_start(each.start) == each.start and not each.is_lazy
            )
            if self._new.has(inner) and not any(t[: length + 1] == inner for t in targets):
                return False
        return self._new.has(path[:1])
