"""What a project's classes, functions and macros do to NVTX ranges, read from their definitions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import CLASS
from codemods.syntax.cpp.lexer import blank_opaque, code_of, flatten, is_word_at, token_before

from .calls import Calls, Routine
from .corpus import Corpus, offsets_of
from .macros import Macros

NVTX_NEEDLES = ["nvtx", "NVTX", "Nvtx"]
_CALL = r"nvtx(Domain)?Range(Push|Pop|Start|End)|nvtx3?::(push|pop|start|end)_range"
# The types of NVTX3's C++ API and of RAFT, and those of other libraries that are named like them.
_LIBRARY_GUARD = r"nvtx::range|nvtx3::\w*range(?:_in)?|(?i:\w*nvtx\w*(?:range|scope)\w*)"
_LIBRARY_MACRO = r"NVTX3_(?:V1_)?FUNC_RANGE\w*|TVM_NVTX_FUNC_SCOPE"
_ANY_RANGE = (
    rf"{_CALL}|{_LIBRARY_MACRO}|nvtx::range\b|nvtx3::\w*range(?:_in)?\b"
    r"|(?i:\w*nvtx_?range_?(?:push|start)|\b\w*nvtx\w*(?:range|scope)\w*(?:<[^;<>]*>)?\s+\w+\s*[({])"
)
_GUARD_NAME = regex(r"(?i)range|scope|guard|nvtx|trace|prof|zone|annot|mark|region")
_OTHER_EFFECT = regex(r"printf|puts|\bc(?:out|err)\b|\bcuda(?:Malloc|Free|Event|Mem)|Synchronize")
_RUNS_ON_EXIT = regex(r"~\s*\w|\bcleanup\b|(?i:scope_?(?:exit|guard)|finally|defer)")
_MAX_HELPER_STATEMENTS = 30
_MAX_ROUNDS = 6


class _Edge(NamedTuple):
    """One end of a range. An end matches a start only if they are of the same kind."""

    kind: str  # "stack", "domain stack" or "id"
    opens: bool


class Guards:
    """A guard is a class whose constructor opens a range that its destructor closes."""

    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._corpus = tree.shared(Corpus)
        self._calls = tree.shared(Calls)
        self._macros = tree.shared(Macros)
        self._edges: dict[Routine, dict[int, set[_Edge]]] = defaultdict(dict)  # by offset
        self._helpers: dict[str, set[_Edge]] = {}  # the ends that they leave open
        self._follow_helpers()
        self.constructors = self._constructors()
        self._unmatched = {_owner(r) for r in self._edges if _is_special(r)} - {*self.constructors}
        self.classes = set(self.constructors)
        while fresh := set(self._built_on_guards()) - self.classes:
            self.classes |= fresh
        free = {r.name for r in self._edges if r.name in self._helpers and not r.may_be_member}
        words = "".join(rf"|\b{name}\b" for name in sorted(self.classes | free))
        self.macros = self._macros.leading_to(_ANY_RANGE + words)
        names = sorted(self.macros | self.classes | free)
        self.pattern = re.compile(_ANY_RANGE + "".join(rf"|\b{name}\b" for name in names))
        self.needles = [*NVTX_NEEDLES, *(n for n in names if not re.search("nvtx|NVTX|Nvtx", n))]

    def anchors(self, code: str) -> list[int]:
        """The places that are worth a look. One search a word is far faster than one for all."""
        words = (word for word in self.needles if word in code)
        return sorted(match.start() for word in words for match in re.finditer(word, code))

    def touches_range(self, code: str) -> bool:
        """Whether the code opens a range, or closes one that its caller opened."""
        starts = (_word_start(code, at) for at in self.anchors(code))
        return any(self.pattern.match(code, start) for start in starts)

    def is_guard(self, name: str) -> bool:
        """Whether a variable of this type is a range, and nothing else that a user would notice."""
        last = name.rpartition("::")[2]
        if last in self.classes:
            bodies = (_body(routine) for routine in self._edges if _owner(routine) == last)
            return not any(map(_OTHER_EFFECT.search, bodies))
        is_own = last in self._unmatched or last in self._macros.bodies
        return not is_own and bool(re.search(rf"(?:{_LIBRARY_GUARD})$", name))

    def is_scoped_macro(self, name: str, callers: tuple[str, ...] = ()) -> bool:
        """Whether the macro's range lasts as long as the block, and no branch leaves one open."""
        if name not in self._macros.bodies:
            return bool(re.fullmatch(_LIBRARY_MACRO, name))
        if name in callers or name in self._helpers or name not in self.macros:
            return False
        bodies = [blank_opaque(body) for _, body in self._macros.bodies[name]]
        return any(self._declares_guard(body, (*callers, name)) for body in bodies)

    def _declares_guard(self, body: str, callers: tuple[str, ...]) -> bool:
        flat = flatten(body).removeprefix("(").lstrip(" ").removeprefix(")")
        if re.match(r"\s*(?:do|if|for|static|\{)(?!\w)", flat):
            return False
        if _RUNS_ON_EXIT.search(body):
            return True
        for statement in flat.split(";"):
            head = re.match(
                r"\s*(?:\[ *\]\s*)?(?:const\s+)?(auto\b[^=]*=\s*)?([\w:]+)\s*(?:< *>)?\s*(\w)?",
                statement,
            )
            if head and (head[1] or head[3]) and self.is_guard(head[2]):
                return True
            if head and self.is_scoped_macro(head[2], callers):
                return True
        return self._selects_scoped_macro(body, callers)

    def _selects_scoped_macro(self, body: str, callers: tuple[str, ...]) -> bool:
        """Whether the body picks one of several scoped macros, as by the number of arguments."""
        selector, *others = [w for w in re.findall(r"\w+", body) if w in self._macros.bodies] or [
            ""
        ]
        if any("{" in text for _, text in self._macros.bodies.get(selector, ())) or "{" in body:
            return False
        return bool(others) and all(self.is_scoped_macro(each, callers) for each in others)

    def _follow_helpers(self) -> None:
        """Find NVTX's calls, then the uses of each helper that leaves a range open or closed."""
        words = (
            "RangeP",
            "RangeStart",
            "RangeEnd",
            "push_range",
            "pop_range",
            "start_range",
            "end_range",
        )
        for source in self._corpus.holding(words):
            with suppress(Unreadable):
                self._record_calls(source)
        direct = {routine: dict(edges) for routine, edges in self._edges.items()}
        # A function that seemed to leave a range open may close it through a helper found later.
        for _ in range(_MAX_ROUNDS):
            if (helpers := self._find_helpers()) == self._helpers:
                break
            self._helpers = helpers
            self._edges = defaultdict(dict, {r: dict(edges) for r, edges in direct.items()})
            for source in self._corpus.mentioning(*helpers):
                with suppress(Unreadable):
                    self._record_uses(source)

    def _find_helpers(self) -> dict[str, set[_Edge]]:
        """A constructor is one too if no destructor closes anything."""
        destructed = {_owner(routine) for routine in self._edges if routine.name.startswith("~")}
        helpers: dict[str, set[_Edge]] = defaultdict(set)
        for routine, edges in self._edges.items():
            is_lone = routine.name == _owner(routine) and routine.name not in destructed
            if (routine.is_called_by_name or is_lone) and (unpaired := _unpaired(routine, edges)):
                helpers[routine.name] |= unpaired
        return dict(helpers)

    def _record_calls(self, source: Source) -> None:
        for call in re.finditer(_CALL, source.derive(code_of)):
            verb = (call[2] or call[3]).lower()
            kind = "id" if verb in ("start", "end") else "domain stack" if call[1] else "stack"
            self._record(source, call.start(), {_Edge(kind, verb in ("push", "start"))})

    def _record_uses(self, source: Source) -> None:
        code = source.derive(code_of)
        for offset, name in offsets_of(code, self._helpers):
            # A member such as `push` or `start` is too common a name to follow from any function.
            routine = self._calls.routine_at(source, offset)
            has_receiver = token_before(code, offset)[0] in (".", "->")
            is_own_head = routine and routine.name.lstrip("~") == name
            if routine and not is_own_head and (not has_receiver or _is_special(routine)):
                self._record(source, offset, self._helpers[name])

    def _record(self, source: Source, offset: int, edges: set[_Edge]) -> None:
        if routine := self._calls.routine_at(source, offset):
            self._edges[routine][offset] = edges

    def _constructors(self) -> dict[str, list[Routine]]:
        """The constructors of each guard."""
        members = defaultdict(list)
        for routine in filter(_is_special, self._edges):
            members[_owner(routine)].append(routine)
        found = {}
        for name, routines in members.items():
            opening = [r for r in routines if r.name == name]
            closing = [r for r in routines if r.name != name]
            if opening and all(self._is_closed(routine, closing) for routine in opening):
                found[name] = opening
        return found

    def _is_closed(self, constructor: Routine, destructors: list[Routine]) -> bool:
        """Whether each build that opens a range in the constructor also closes it."""
        starts, ends = (
            self._ends(constructor, True),
            [end for destructor in destructors for end in self._ends(destructor, False)],
        )
        return bool(starts) and all(
            any(kind == end_kind and needed <= given for end_kind, needed in ends)
            for kind, given in starts
        )

    def _ends(self, routine: Routine, opens: bool) -> list[tuple[str, set[tuple[str, ...]]]]:
        """The kind of each start or end, and the `#if` branches around it."""
        around = routine.source.derive(conditionals_of).around
        return [
            (edge.kind, {tuple(b.condition for b in (*each.earlier, each)) for each in around(at)})
            for at, edges in self._edges[routine].items()
            for edge in edges
            if edge.opens == opens
        ]

    def _built_on_guards(self) -> Iterator[str]:
        """The aliases of guards, and the classes that derive from one or hold one."""
        patterns = {name: rf"{name}\b(?<!\w{name})" for name in self.classes}
        patterns["nvtx"] = r"nvtx(?:::range|3::\w*range(?:_in)?)\b"
        for needle, pattern in patterns.items():
            # A variable with arguments is by far the commonest use, and builds nothing.
            search = re.compile(rf"{pattern}(?! \w+[({{])").finditer
            for source in self._corpus.holding([needle]):
                for match in search(source.text):
                    yield from self._built_on(source, match)

    def _built_on(self, source: Source, guard: re.Match[str]) -> Iterator[str]:
        text = source.text
        lead = text[source.line_start(guard.start()) : guard.start()]
        name = re.compile(r"(?:<[^;(){}]*>)?\s+(\w+)\s*;").match(text, guard.end())
        if alias := re.search(
            r"(?:using\s+(\w+)\s*=|(?:class|struct)\s+(\w+)[\w\s]*:)[\w\s:]*$", lead
        ):
            if alias[1] or _GUARD_NAME.search(alias[2]):
                yield alias[1] or alias[2]
        elif name and "typedef" in lead:
            yield name[1]
        elif name and (scope := self._graph.outline(source).at(guard.start())).head.kind == CLASS:
            yield from filter(_GUARD_NAME.search, scope.head.name[-1:])


def _word_start(code: str, offset: int) -> int:
    while is_word_at(code, offset - 1):
        offset -= 1
    return offset


def _unpaired(routine: Routine, edges: dict[int, set[_Edge]]) -> set[_Edge]:
    """The ends that a small helper leaves to its caller to match."""
    if _body(routine).count(";") > _MAX_HELPER_STATEMENTS:
        return set()
    every = {edge for each in edges.values() for edge in each}
    return {edge for edge in every if edge._replace(opens=not edge.opens) not in every}


def _body(routine: Routine) -> str:
    return routine.scope.code[routine.scope.start : routine.scope.end] if routine.scope else ""


def _owner(routine: Routine) -> str:
    return "".join(routine.scope.path[-2:-1]) if routine.scope else ""


def _is_special(routine: Routine) -> bool:
    """Whether it is a constructor or a destructor."""
    return routine.name.lstrip("~ ") == _owner(routine)
