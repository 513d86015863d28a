"""Decides which C++ standards can be raised to 17 on CUDA 13."""

import re

from codemods.analysis.cuda13.standards import old_standards
from codemods.analysis.cuda13.uses import Uses
from codemods.analysis.cuda13.variants import Variant
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import Node
from codemods.syntax.cpp.lexer import code_of

# A dynamic exception specification is the one removal that every compiler rejects.
_NOT_17 = regex(r"\)\s*(?:const\s+)?throw\s*\(\s*[\w:]+(?:\s*,\s*[\w:]+)*\s*\)\s*[{;:=]")


def _is_not_17(node: Node) -> bool:
    if not isinstance(node, Source) or "throw" not in node.text:
        return False
    code = node.derive(code_of)
    lines = (code[node.line_start(each.start()) : each.start()] for each in _NOT_17.finditer(code))
    return any(not re.search(r"\b(?:if|while)\b", line) for line in lines)


class Raising:
    def __init__(self, tree: Tree) -> None:
        graph = tree.shared(Uses).graph
        self.variants: list[Variant] = []
        self.units: dict[Variant, str] = {}  # one unit that needs C++17
        self.obstacles: dict[Variant, str] = {}  # a file that is no C++17
        for variant, units in old_standards(tree):
            self.units[variant] = units[0]
            reached = (graph.reach(source) for source in map(tree.read, units) if source)
            found = (
                node for files in reached for node in graph.passing(files, _NOT_17, _is_not_17)
            )
            if isinstance(obstacle := next(found, None), Source):
                self.obstacles[variant] = obstacle.path
            else:
                self.variants.append(variant)
