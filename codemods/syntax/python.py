"""Runs LibCST on a file, and finds its string literals.

LibCST does not always print what it read, so it only finds. Edits go into the original bytes.
"""

import re
import sys
import threading
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import ClassVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider, ProviderT

from codemods.model.errors import Unreadable
from codemods.model.languages import SHELL
from codemods.model.limits import MAX_PYTHON_BYTES, MAX_PYTHON_NESTING, check_nesting
from codemods.model.source import Source
from codemods.syntax import shell
from codemods.syntax.literals import Element, Literal, Part
from codemods.syntax.python_excerpt import Excerpt
from codemods.syntax.python_respelling import for_libcst

_String = cst.SimpleString | cst.FormattedString
_STACK_BYTES = 255 * 2**20
_RECURSION_LIMIT = 20_000
_MAX_OPERATORS = 2_000


class PlacedVisitor(cst.CSTVisitor):
    """A visitor that knows where each node stands in the text."""

    METADATA_DEPENDENCIES: ClassVar[Collection[ProviderT]] = (PositionProvider,)

    def __init__(self, text: str, module: cst.Module) -> None:
        super().__init__()
        self._text = text
        self._module = module
        self._lines = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))

    def span(self, node: cst.CSTNode, code: str) -> tuple[int, int]:
        """Positions come from reprinted code, so the text there is checked."""
        position = self.get_metadata(PositionProvider, node).start
        line = self._lines[position.line - 1]
        start = line + position.column
        if self._text.startswith(code, start):
            return start, start + len(code)
        # Printed on its own, a node of several lines lacks the indent of its block.
        pattern = re.compile(r"\s*".join(map(re.escape, code.split())))
        found = pattern.match(self._text, start) or pattern.search(self._text, line)
        if not found or found.start() > start + 200:
            raise Unreadable("LibCST does not reproduce this line", line)
        return found.span()


class _LiteralFinder(PlacedVisitor):
    """Collects each string, with the list, the names and the conditions around it."""

    def __init__(self, text: str, module: cst.Module) -> None:
        super().__init__(text, module)
        self.literals: list[Literal] = []
        self._parents: list[cst.CSTNode] = []
        self._printed: dict[cst.CSTNode, str] = {}

    def on_visit(self, node: cst.CSTNode) -> bool:
        is_string = isinstance(node, _String | cst.ConcatenatedString)
        if is_string and not isinstance(self._parents[-1], cst.Expr):
            self.literals.append(self._literal(node))
        self._parents.append(node)
        return not is_string

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._parents.pop()

    def _code(self, node: cst.CSTNode) -> str:
        if node not in self._printed:
            self._printed[node] = self._module.code_for_node(node)
        return self._printed[node]

    def _part(self, node: _String) -> Part:
        start, end = self.span(node, self._code(node.with_changes(lpar=(), rpar=())))
        start += len(node.prefix + node.quote)
        fields, position = [], start
        for piece in node.parts if isinstance(node, cst.FormattedString) else ():
            length = len(self._code(piece))
            if isinstance(piece, cst.FormattedStringExpression):
                fields.append((position, position + length))
            position += length
        return Part(start, end - len(node.quote), node.prefix, node.quote, tuple(fields))

    def _literal(self, node: cst.CSTNode) -> Literal:
        pieces, rest = [], node
        while isinstance(rest, cst.ConcatenatedString):
            pieces.append(rest.left)
            rest = rest.right
        assert isinstance(rest, _String)
        receivers: list[str] = []
        conditions, call = [], ""
        chain = [node, *reversed(self._parents)]
        for child, parent in pairwise(chain):
            receivers += self._receivers(child, parent)
            if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
                conditions.append((self._code(parent.test), child is parent.body))
            elif isinstance(parent, cst.Call) and isinstance(child, cst.Arg) and child.keyword:
                call = call or self._code(parent)
        parts = tuple(map(self._part, [*pieces, rest]))
        return Literal(parts, self._element(chain), tuple(receivers), tuple(conditions), call)

    def _receivers(self, child: cst.CSTNode, parent: cst.CSTNode) -> list[str]:
        if isinstance(parent, cst.Arg) and parent.keyword:
            return [parent.keyword.value]
        if isinstance(parent, cst.Call) and child is not parent.func:
            return [self._code(parent.func) + "()"]
        if isinstance(parent, cst.DictElement) and child is parent.value:
            return [self._code(parent.key)]
        if isinstance(parent, cst.Assign):
            return [self._code(target.target) for target in parent.targets]
        if isinstance(parent, cst.AugAssign | cst.AnnAssign):
            return [self._code(parent.target)]
        if isinstance(parent, cst.Comparison):
            return ["=="]
        return [f"def {parent.name.value}"] if isinstance(parent, cst.FunctionDef) else []

    def _element(self, chain: list[cst.CSTNode]) -> Element | None:
        """Looks out through the calls and operators that build a path."""
        for index, node in enumerate(chain[1:], 1):
            if isinstance(node, cst.Element):
                value, owner = node.value, chain[index + 1]
                bare = value.with_changes(lpar=(), rpar=())
                start, end = self.span(value, self._code(bare))
                for _ in value.lpar:
                    start, end = self._text.rfind("(", 0, start), self._text.find(")", end) + 1
                is_pair = isinstance(owner, cst.Tuple) and len(owner.elements) == 2
                return Element(start, end, self._code(owner), is_pair, index == 1)
            is_positional = isinstance(node, cst.Arg) and not node.keyword
            is_path_call = isinstance(node, cst.Call) and re.search(
                r"(?i)join|path|str|format|resolve", self._code(node.func)
            )
            is_operator = isinstance(node, cst.BinaryOperation | cst.Attribute)
            if not (is_positional or is_path_call or is_operator):
                break
        return None


def _check_size(text: str) -> None:
    """LibCST's parser is native code that recurses, so too deep a file would end the process."""
    if len(text) > MAX_PYTHON_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_PYTHON_BYTES >> 20} MB for Python")
    outside_strings = re.sub(r"(?s)(\"\"\"|''').*?(?:\1|\Z)", "", text)
    operators = [0]
    code = "".join(shell.tokens(outside_strings, SHELL)[::2])
    for token in re.findall(r"[-+*/%&|^~.,()\[\]{}\n]|\b(?:and|or|not|if|lambda)\b", code):
        if token in "([{":
            operators[-1] += 1
            operators.append(0)
            check_nesting(len(operators) - 1, 0, MAX_PYTHON_NESTING)
        elif token in ")]}":
            operators = operators[:-1] or [0]
        elif token == "," or (token == "\n" and len(operators) == 1):
            operators[-1] = 0
        elif token != "\n":
            operators[-1] += 1
            check_nesting(operators[-1], 0, _MAX_OPERATORS)


def _parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        lines = text.split("\n")[: error.raw_line - 1]
        offset = min(sum(len(line) + 1 for line in lines), len(text))
        raise Unreadable("it is not valid Python 3", offset) from error
    except Exception as error:  # Each version has its own errors for code that it cannot hold.
        raise Unreadable(f"LibCST cannot read it ({error})") from error


def _visit[Visitor: PlacedVisitor](text: str, visitor: type[Visitor]) -> Visitor:
    module = _parse(text)
    finder = visitor(text, module)
    try:
        MetadataWrapper(module, unsafe_skip_copy=True).visit(finder)
    except (RecursionError, cst.CSTValidationError) as error:
        raise Unreadable(f"LibCST cannot read it ({error})") from error
    return finder


def find_literals(source: Source) -> list[Literal]:
    return visit(source, _LiteralFinder).literals


def find_literals_at(source: Source, offsets: Iterable[int]) -> list[Literal]:
    """Those of the statements at these offsets, and of the heads of the blocks around them."""
    _check_size(source.text)
    excerpt = Excerpt(source, offsets)
    found = visit_excerpt(source, excerpt, _LiteralFinder).literals
    return [literal.moved(excerpt.origin) for literal in found]


def visit_excerpt[Visitor: PlacedVisitor](
    source: Source, excerpt: Excerpt, visitor: type[Visitor]
) -> Visitor:
    try:
        return visit(Source(source.path, excerpt.text.encode("latin-1"), source.language), visitor)
    except Unreadable as error:
        raise Unreadable(str(error), excerpt.origin(error.offset)) from error


def visit[Visitor: PlacedVisitor](source: Source, visitor: type[Visitor]) -> Visitor:
    text = for_libcst(source)
    _check_size(text)
    limit, stack = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        with ThreadPoolExecutor(1) as roomy_stack:
            return roomy_stack.submit(_visit, text, visitor).result()
    finally:
        sys.setrecursionlimit(limit)
        threading.stack_size(stack)
