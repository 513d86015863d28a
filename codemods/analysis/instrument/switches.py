"""The `#if` condition with which a project turns its NVTX code on and off."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.analysis.toolkit import Toolkit, is_v3, legacy_name, probed_header
from codemods.model.languages import is_unit
from codemods.model.prefixes import nearest
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import Branch, conditionals_of, negated
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.includes import includes_of
from codemods.syntax.cpp.lexer import code_of
from codemods.syntax.cpp.macros import macro_at, macros_of
from codemods.syntax.logic import simplify

from .conditions import GPU_BUILD, SWITCH_NAME, all_of, condition_of, deciding_branches
from .corpus import Corpus, if_readable, is_vendored
from .defaults import is_default_condition, is_default_range
from .macros import Macros

_OPENS_RANGE = regex(r"nvtx(?:\w*Range(?:Push|Start)\w*\s*\(|3::\w*range)|NVTX3_FUNC_RANGE")
_TEMPLATE_SUFFIX = regex(r"\.(?:in|cmake|tpl)$")
_CONFIG_NAME = regex(r"(?i)(?:[.\w]+/)?[\w-]*config\w*\.h\w*")


class Switch(NamedTuple):
    condition: str
    source: Source  # a file that tests it
    headers: tuple[Node, ...]  # those that define the macros in the condition
    is_local: bool  # whether the file defines one of them for itself alone


class Switches:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        holders = tree.shared(Corpus).holding(["nvtx", "NVTX", "oolsExt"])
        own = [s for s in holders if not (is_nvtx_header(s.path) or is_vendored(s.path))]
        self._switches = [each for source in own for each in if_readable(self._in_file, source)]
        shared = [switch for switch in self._switches if not switch.is_local]
        counts = Counter(switch.condition for switch in shared)
        usual = max(counts, key=counts.__getitem__, default=None)
        if usual and "nvtx" not in usual.lower() and self._count_unswitched(own) > len(shared):
            usual = None  # It turns on some extra ranges, and most of NVTX is always on.
        self._usual = {each.source.path: each for each in shared if each.condition == usual}

    def _count_unswitched(self, sources: list[Source]) -> int:
        switched = sum(self._graph.bit(switch.source) for switch in self._switches)
        users = (s for s in sources if _OPENS_RANGE.search(s.text) and not is_default_range(s.text))
        return sum(not self._graph.reach(source) & switched for source in users)

    def near(self, path: str) -> Switch | None:
        """The project's commonest switch, as the file nearest to `path` tests it."""
        return next((self._usual[each] for each in nearest(list(self._usual), path)), None)

    def of(self, source: Source) -> Switch | None:
        """The switch that the file tests, or else one of its headers, or else the project."""
        reach = self._graph.reach(source) if self._switches else 0
        reached = [each for each in self._switches if self._graph.bit(each.source) & reach]
        own = min(reached, key=lambda each: each.source is not source, default=None)
        return own or self.near(source.path)

    def _in_file(self, source: Source) -> Iterator[Switch]:
        code = source.derive(code_of)
        includes = [each.start for each in includes_of(source) if is_nvtx_header(each.path)]
        calls = [match.start() for match in _OPENS_RANGE.finditer(code)]
        # A stub such as `#define nvtxRangePushA(name)` stands where NVTX is off.
        stubs = [m for m in source.derive(macros_of) if re.match(r"nvtx\w*Range", m.name)]
        calls = [
            at for at in calls if not any(m.directive.start < at < m.body_start for m in stubs)
        ]
        tests = [*_deciding_tests(source, includes), *_deciding_tests(source, calls)]
        if not tests:
            around = source.derive(conditionals_of).around
            empty = (stub for stub in stubs if not re.search(r"\w{5}\(", stub.body))
            tests = [negated(condition_of(b)) for m in empty for b in around(m.body_start)[-1:]]
        if condition := all_of(tests):
            headers = tuple(dict.fromkeys(self._definers(source, condition)))
            is_local = source in headers and is_unit(source.path)
            yield Switch(condition, source, headers, is_local)

    def _definers(self, source: Source, condition: str) -> Iterator[Node]:
        """The headers in the file's reach that define, or may define, the condition's macros."""
        graph = self._graph
        reached = [*(node for _, node in graph.edges(source)), *graph.members(graph.reach(source))]
        # A header that the build generates is in the tree only as a template, or not at all.
        outside = {posixpath.basename(n): n for n in reversed(reached) if isinstance(n, str)}
        for name in sorted(set(re.findall(r"\b[A-Za-z_]\w*", condition)) - {"defined"}):
            paths = {path for path, _ in self._macros.bodies.get(name, ())}
            paths.update(each.path for each in self._templates if _configures(each, name))
            made = sorted({_TEMPLATE_SUFFIX.sub("", posixpath.basename(path)) for path in paths})
            found: list[Node] = [n for n in reached if isinstance(n, Source) and n.path in paths]
            found += [outside[each] for each in made if each in outside]
            is_configured = not paths and (self._templates or self._tree.named("configure.ac"))
            yield from found or filter(
                _CONFIG_NAME.fullmatch, outside.values() if is_configured else ()
            )

    @cached_property
    def _templates(self) -> list[Source]:
        paths = (p for p in self._tree.paths if _TEMPLATE_SUFFIX.search(p) and ".h" in p)
        return list(filter(None, map(self._tree.read, paths)))


def _configures(template: Source, name: str) -> bool:
    return bool(
        re.search(rf"#\s*(?:cmakedefine(?:01)?|mesondefine|undef)\s+{name}\b", template.text)
    )


def is_nvtx_header(path: str) -> bool:
    return bool(legacy_name(path)) or is_v3(path)


def _deciding_tests(source: Source, offsets: list[int]) -> list[str]:
    """The tests that must hold for any of the offsets to be compiled."""
    chains = deciding_branches(source, offsets)
    own = [c for c in chains if not any(is_default_condition(b.condition) for b in c)]
    tests = [[t for branch in chain if (t := _test_of(source, branch))] for chain in own]
    if not tests or not all(tests):
        return []
    shared = [test for test in tests[0] if all(test in each for each in tests)]
    return shared or [" || ".join(dict.fromkeys(map(all_of, tests)))]


def _test_of(source: Source, branch: Branch) -> str:
    """The branch's condition, if it is about NVTX and not about the toolkit or another feature."""
    toolkit = Toolkit((13, 0))
    test = simplify(condition_of(branch), lambda t: bool(probed_header(t)) or toolkit.judge(t))
    if isinstance(test, bool):
        return ""
    if SWITCH_NAME.search(test):
        return test
    code = source.derive(code_of)
    lines = [
        line for line in source.text[branch.directive.end : branch.end].split("\n") if line.strip()
    ]
    is_dedicated = 2 * sum("nvtx" in line.lower() or "oolsExt" in line for line in lines) >= len(
        lines
    )
    opener = _OPENS_RANGE.search(code, branch.directive.end, branch.end)
    has_stand_in = opener and macro_at(source, opener.start()) and branch.group.branches[1:]
    return test if (is_dedicated or has_stand_in) and not GPU_BUILD.search(test) else ""
