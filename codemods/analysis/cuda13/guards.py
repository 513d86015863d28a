"""Says whether the preprocessor tests around some code already account for CUDA 13."""

import re
from functools import cache, partial

from codemods.analysis.toolkit import Toolkit, is_taken, probed_header, tested_macro, tests_of
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import Branch, conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.macros import Macro, definitions_in
from codemods.syntax.logic import simplify

from .table import BY_NAME, NAMES_13, NEW, OLD, Kind

_VERSION = regex(r"(?:CU|THRUST|CCCL)\w*_VER|__has_include")
_OTHER_RUNTIME = regex(
    r"\bhip(?:[A-Z/_]|cub)|_HIP|\bHIP_|ROCM|\bmusa[A-Z_]|hipify"
    r"|define\s+cuda(?:Malloc|GetDeviceProperties|DeviceProp)\b"
    r"|struct\s+cudaDeviceProp\s*\{|\}\s*cudaDeviceProp\s*;"
)


class Guards:
    def __init__(self, tree: Tree) -> None:
        self._graph = tree.shared(IncludeGraph)
        self._pending: set[tuple[Source, str]] = set()
        self._judge = cache(self._judge_test)
        self.definitions = cache(self._definitions)

    def is_taken(self, source: Source, offset: int, toolkit: Toolkit) -> bool | None:
        return is_taken(_around(source, offset), partial(self._judge, source, toolkit))

    def is_exposed(self, source: Source, offset: int) -> bool:
        """Whether the same code may be compiled both before CUDA 13 and with it."""
        if not (branches := _around(source, offset)):
            return True
        if source.derive(conditionals_of).is_dead(offset) or self.is_for_13(source, offset):
            return False
        may_be_taken = self.is_taken(source, offset, NEW) is not False
        return may_be_taken and not self._has_opaque_test(source, branches)

    def is_for_13(self, source: Source, offset: int) -> bool:
        is_never_old = all(self.is_taken(source, offset, each) is False for each in OLD)
        return is_never_old and self.is_taken(source, offset, NEW) is not False

    def is_portable(self, source: Source) -> bool:
        """Whether the file may also be built for another maker's GPUs, or with stubs for none."""
        return self._graph.reaches_text(source, _OTHER_RUNTIME)

    def _has_opaque_test(self, source: Source, branches: list[Branch]) -> bool:
        tests = (each.condition for branch in branches for each in (*branch.earlier, branch))
        rests = (simplify(test, partial(self._judge, source, NEW)) for test in tests if test)
        return any(isinstance(rest, str) and NAMES_13.search(rest) for rest in rests)

    def _definitions(self, source: Source, name: str) -> list[tuple[Source, Macro]]:
        def macros(node: Node) -> list[Macro]:
            return definitions_in(node, name) if isinstance(node, Source) else []

        nodes = self._graph.passing(self._graph.reach(source), ("macro", name), macros)
        return [(node, each) for node in nodes if isinstance(node, Source) for each in macros(node)]

    def _judge_test(self, source: Source, toolkit: Toolkit, test: str) -> bool | None:
        if removal := BY_NAME.get(probed_header(test) or tested_macro(test) or ""):
            is_seen = removal.kind is Kind.HEADER or removal.name.startswith("CUB_")
            return is_seen and toolkit != NEW
        if test.isdigit():
            return bool(int(test))
        if (verdict := toolkit.judge(test)) is not None:
            return verdict
        if name := re.fullmatch(r"defined\W+(\w+)\W*", test):
            value = self._value(source, toolkit, name[1])
            return None if value is None else bool(value)

        def expand(name: re.Match[str]) -> str:
            value = self._value(source, toolkit, name[0])
            return name[0] if value is None else value or "0"

        expanded = re.sub(r"\b[A-Za-z_]\w*", expand, test)
        if expanded == test or (source, test) in self._pending:
            return None
        self._pending.add((source, test))
        truth = simplify(expanded, partial(self._judge, source, toolkit))
        self._pending.remove((source, test))
        return truth if isinstance(truth, bool) else None

    def _value(self, source: Source, toolkit: Toolkit, name: str) -> str | None:
        """What a macro that depends on the toolkit's version stands for. Empty if undefined."""
        found = self.definitions(source, name)
        texts = (m.body + tests_of(_around(owner, m.body_start)) for owner, m in found)
        if (source, name) in self._pending or not any(map(_VERSION.search, texts)):
            return None
        self._pending.add((source, name))
        verdicts = [(self.is_taken(owner, m.body_start, toolkit), m) for owner, m in found]
        self._pending.remove((source, name))
        live = [macro for verdict, macro in verdicts if verdict is not False]
        if not live:
            return ""
        is_plain = len(live) == 1 and not live[0].parameters and name not in live[0].body
        is_sure = is_plain and (True, live[0]) in verdicts
        return f"({live[0].body.strip() or 1})" if is_sure else None


def _around(source: Source, offset: int) -> list[Branch]:
    return source.derive(conditionals_of).around(offset)
