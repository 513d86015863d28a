"""Learns how a project opens a scoped range."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.lexer import (
    closing,
    skip_space,
    split_arguments,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import definitions_in

from .calls import Routine
from .conditions import SWITCH_NAME, all_of, condition_of
from .corpus import Corpus, if_readable, is_vendored
from .defaults import VARIABLE, is_default_range
from .definitions import conditions_for
from .guards import Guards
from .macros import Macros
from .providers import Providers

_STATEMENT = regex(
    r"(?:const\s+)?((?:::)?[A-Za-z_][\w:]*)(<[^;(){}]*>)?(?:\s+(?:const\s+)?([A-Za-z_]\w*))?\s*[({;]"
)
_TEXT = regex(r'(?i)"|name|label|str|msg|message|tag')
_CONSTANT = regex(r'" *"|[\d.]\w*|[A-Z][A-Z_\d]+|\w+(?:::\w+)+|&?(?:Realm::)?nvtx_\w+')
_TAKES_ONLY_TEXT = regex(r"\(\s*[^,()=]*(?:char[\w\s]*\*|string)[^,()]*(?:,[^,()]*=[^,()]*)*\)")
_LABEL = '"{label}"'


class Idiom(NamedTuple):
    template: str
    name: str  # the type or macro, as it is written
    namespace: tuple[str, ...] = ()  # in which it is written so
    guard: str = ""  # the `#if` condition that it stands under


class _Sighting(NamedTuple):
    idiom: Idiom
    variable: str = ""


class RangeIdioms:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._guards = tree.shared(Guards)
        self._macros = tree.shared(Macros)
        self.users: dict[Idiom, list[Source]] = defaultdict(list)
        self._counts: Counter[Idiom] = Counter()
        self._by_folder: dict[str, Counter[Idiom]] = defaultdict(Counter)
        self._is_scoped = cache(self._is_scoped_name)
        self.ranked = cache(self._ranked)
        variables: Counter[str] = Counter()
        for source in tree.shared(Corpus).holding(self._guards.needles):
            seen = if_readable(self._sightings, source)
            for idiom in dict.fromkeys(sighting.idiom for sighting in seen):
                self.users[idiom].append(source)
            self._counts.update(sighting.idiom for sighting in seen)
            self._by_folder[posixpath.dirname(source.path)].update(s.idiom for s in seen)
            variables.update(sighting.variable for sighting in seen if sighting.variable)
        self.variable = next((name for name, _ in variables.most_common()), VARIABLE)
        # A second text that only one range has, such as a message, says nothing of the others.
        for idiom, count in self._counts.items():
            if count == 1 and idiom.template.count('"') > 2 and "nvtxScopedRange" not in idiom.name:
                del self.users[idiom]
        usual_guard = next((idiom.guard for idiom, _ in self._counts.most_common()), "")
        for idiom in self._defined():
            # The project's uses show which `#if` a range stands under.
            self.users.setdefault(idiom._replace(guard=idiom.guard or usual_guard), [])

    def _ranked(self, folder: str) -> list[Idiom]:
        """The commonest first. Among those of one name, the one that this folder prefers."""
        names = Counter[str]()
        for idiom, count in self._counts.items():
            names[idiom.name] += count
        local = self._by_folder[folder]
        return sorted(self.users, key=lambda i: (-names[i.name], -local[i], -self._counts[i]))

    def _is_scoped_name(self, name: str, has_variable: bool) -> bool:
        bodies = (body for _, body in self._macros.bodies.get(name, ()))
        if any(map(is_default_range, (name, *bodies))):
            return False
        return self._guards.is_guard(name) if has_variable else self._guards.is_scoped_macro(name)

    def _sightings(self, source: Source) -> Iterator[_Sighting]:
        code, end = source.derive(statements_of), 0
        for anchor in self._guards.anchors(code):
            if anchor < end:
                continue
            floor = max(0, anchor - 200)
            start = skip_space(
                code, max(floor - 1, *(code.rfind(c, floor, anchor) for c in ";{}")) + 1
            )
            head = _STATEMENT.match(code, start)
            if not head or anchor >= head.end(1):
                continue
            name, variable = head[1].removeprefix("::"), head[3] or ""
            if (
                not self._is_scoped(name, bool(variable))
                or token_before(code, start)[0] not in "{;}"
            ):
                continue
            end = head.end() - 1 if head[0].endswith(";") else closing(code, head.end() - 1)
            if template := self._template(source, head, end):
                # `loss_range("loss")` and `r2` are named for their one use.
                label = re.findall(r'"(\w{3,})', source.text[head.end() : end].lower())
                is_special = (label and label[0] in variable.lower()) or variable[-1:].isdigit()
                variable = "" if is_special else variable
                yield _Sighting(self._idiom(source, start, template, name), variable)

    def _template(self, source: Source, head: re.Match[str], end: int) -> str | None:
        code = head.string
        if head[0].endswith(";"):
            return None if head[3] else f"{head[1]};"
        spans = split_arguments(code, head.end(), end)
        arguments = [source.text[start:stop] for start, stop in spans]
        position = self._label_position(head, [code[start:stop] for start, stop in spans])
        if position is None and (spans or head[3]):
            return None
        for index, (start, stop) in enumerate(spans):
            if index == position:
                # The project's spelling stays if it has the class, or leaves the name to a macro.
                is_full = arguments[index] in (*self._full_names, '""')
                arguments[index] = arguments[index] if is_full else _LABEL
            elif head[1].endswith("nvtxScopedRange") and index == 2:
                arguments[index] = "0"  # The payload of another range says nothing of this one.
            elif not _CONSTANT.fullmatch(code[start:stop]):
                return None
        opening = source.text[head.start() : head.end()]
        if head[3]:
            opening = f"{opening[: head.start(3) - head.start()]}{{variable}}{opening[-1]}"
        return f"{' '.join(opening.split())}{', '.join(arguments)}{code[end : end + 1]};"

    @property
    def _full_names(self) -> set[str]:
        return {"__PRETTY_FUNCTION__", *self._macros.leading_to("__PRETTY_FUNCTION__")}

    def _label_position(self, head: re.Match[str], arguments: list[str]) -> int | None:
        if head[1].endswith("nvtxScopedRange") and len(arguments) > 1:
            return 1
        for index, argument in enumerate(arguments):
            if re.fullmatch(r'" *"|__\w+__', argument) or argument in self._full_names:
                return index
        takes_text = len(arguments) == 1 and (
            (head[3] and "nvtx" in head[1].lower()) or _TEXT.search(arguments[0])
        )
        return 0 if takes_text else None

    def _idiom(self, source: Source, offset: int, template: str, name: str) -> Idiom:
        around = source.derive(conditionals_of).around(offset)
        # An `#if` that is there for the range alone counts, whatever it tests.
        conditions = [
            condition_of(branch)
            for branch in around
            if any(SWITCH_NAME.search(each.condition) for each in (*branch.earlier, branch))
            or source.derive(statements_of).count(";", branch.directive.end, branch.end) == 1
        ]
        namespace: tuple[str, ...] = ()
        if not name.isupper() and not name.startswith(("raft::", "nvtx3::", "tvm::", "Realm::")):
            namespace = self._graph.outline(source).at(offset).path[:-1]
        return Idiom(template, name, namespace, all_of(conditions))

    def _defined(self) -> Iterator[Idiom]:
        """The plainest use of each macro and guard that the project defines, used yet or not."""
        for name in sorted(self._guards.macros):
            definer = self._tree.read(self._macros.bodies[name][0][0])
            if definer and self._is_scoped(name, False) and not is_vendored(definer.path):
                parameters = {macro.parameters for macro in definitions_in(definer, name)}
                has_brackets = self._macros.bodies[name][0][1].startswith("(")
                guard = all_of(sorted(conditions_for(definer, name)))
                if parameters == {()}:
                    yield Idiom(f"{name}();" if has_brackets else f"{name};", name, guard=guard)
                elif all(len(each) == 1 and _TEXT.search(each[0]) for each in parameters):
                    yield Idiom(f"{name}({_LABEL});", name, guard=guard)
        for name, constructors in self._guards.constructors.items():
            definers = self._tree.shared(Providers).definers(name)
            if self._is_scoped(name, True) and any(map(_takes_only_text, constructors)):
                for definer in (each for each in definers if not is_vendored(each.path)):
                    guard = all_of(sorted(conditions_for(definer, name)))
                    yield Idiom(f"{name} {{variable}}({_LABEL});", name, guard=guard)


def _takes_only_text(constructor: Routine) -> bool:
    scope = constructor.scope
    return bool(
        scope and _TAKES_ONLY_TEXT.match(scope.code, scope.head_start + scope.head.parameters)
    )
