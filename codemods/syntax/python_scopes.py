"""Resolves the names in an excerpt of Python with LibCST's scope analysis."""

import re
from collections.abc import Iterator, Sequence

import libcst as cst
from libcst.metadata import (
    Assignment,
    BaseAssignment,
    ImportAssignment,
    PositionProvider,
    Scope,
    ScopeProvider,
)

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python import PlacedVisitor, visit_excerpt
from codemods.syntax.python_excerpt import Excerpt
from codemods.syntax.python_references import Access, Reference, Usage

_DOTTED = regex(r"(?<![\w.\"'])[A-Za-z_]\w*(?:\.\w+)*")
_LITERALS = (cst.BaseString, cst.BaseNumber, cst.BaseList, cst.BaseDict, cst.BaseSet, cst.Tuple)
Classes = tuple[Reference, ...] | None


def find_usage(source: Source, excerpt: Excerpt, attributes: frozenset[str]) -> Usage:
    return _Reader(visit_excerpt(source, excerpt, _Finder), excerpt).usage(attributes)


class _Finder(PlacedVisitor):
    """Collects the nodes that matter, each with its parent."""

    METADATA_DEPENDENCIES = (PositionProvider, ScopeProvider)

    def __init__(self, text: str, module: cst.Module) -> None:
        super().__init__(text, module)
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.nodes: list[cst.CSTNode] = []
        self.scopes: dict[cst.CSTNode, Scope | None] = {}
        self.offsets: dict[cst.CSTNode, int] = {}
        self._stack: list[cst.CSTNode] = [module]

    def on_visit(self, node: cst.CSTNode) -> bool:
        self.parents[node] = self._stack[-1]
        self._stack.append(node)
        self.scopes[node] = self.get_metadata(ScopeProvider, node, None) or self.scopes.get(
            self.parents[node]
        )
        if isinstance(node, cst.Name | cst.SimpleString):
            self.nodes.append(node)
            self.offsets[node] = self.span(node, node.value)[0]
        elif isinstance(node, cst.Import | cst.ImportFrom):
            self.offsets[node] = self.span(
                node, "import" if isinstance(node, cst.Import) else "from"
            )[0]
            return False
        return not isinstance(node, cst.Name | cst.SimpleString | cst.TrailingWhitespace)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._stack.pop()


def _name_of(node: cst.CSTNode) -> str:
    """The last part of a dotted name."""
    return node.attr.value if isinstance(node, cst.Attribute) else getattr(node, "value", "")


def _root_of(node: cst.CSTNode) -> cst.CSTNode:
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        node = node.func if isinstance(node, cst.Call) else node.value
    return node


class _Reader:
    def __init__(self, finder: _Finder, excerpt: Excerpt) -> None:
        self._finder = finder
        self._parents = finder.parents
        self._excerpt = excerpt
        scopes = {scope for scope in finder.scopes.values() if scope}
        self._referents = {
            _root_of(access.node): access.referents for scope in scopes for access in scope.accesses
        }

    def usage(self, attributes: frozenset[str]) -> Usage:
        usage = Usage([], [])
        for node in self._finder.nodes:
            if isinstance(node, cst.SimpleString):
                usage.references.extend(self._in_string(node) if self._is_type(node) else ())
            elif isinstance(node, cst.Name):
                if node in self._referents or isinstance(self._parents[node], cst.NameItem):
                    usage.references.append(self._reference(node))
                if node.value in attributes:
                    usage.accesses.extend(self._access(node))
        return usage

    def _offset(self, node: cst.CSTNode) -> int:
        return self._excerpt.origin(self._finder.offsets[node])

    def _assignments(self, node: cst.CSTNode, name: str) -> list[BaseAssignment]:
        scope = self._finder.scopes[node]
        referents = self._referents.get(node) if isinstance(node, cst.Name) else None
        return list(referents or (scope[name] if scope else ()))

    def _bound(self, node: cst.CSTNode, parts: Sequence[str], starts: Sequence[int]) -> Reference:
        found = self._assignments(node, parts[0])
        imports = [self._offset(each.node) for each in found if isinstance(each, ImportAssignment)]
        others = [each.node for each in found if type(each) is Assignment]
        # `name = None` beside an import only marks an optional dependency as missing.
        is_rebound = any(_name_of(self._value_of(each) or each) != "None" for each in others)
        return Reference(tuple(parts), tuple(starts), tuple(sorted(set(imports))), is_rebound)

    def _value_of(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        parent = self._parents.get(target)
        statement = self._parents[parent] if isinstance(parent, cst.AssignTarget) else parent
        return statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None

    def _reference(self, root: cst.Name, last: cst.CSTNode | None = None) -> Reference:
        names = [root]
        node: cst.CSTNode = root
        while node is not last and isinstance(parent := self._parents[node], cst.Attribute):
            names.append(parent.attr)
            node = parent
        call = self._parents[node]
        arguments = call.args if isinstance(call, cst.Call) and call.func is node else ()
        keywords = ((a.keyword.value, self._offset(a.keyword)) for a in arguments if a.keyword)
        reference = self._bound(root, [n.value for n in names], [self._offset(n) for n in names])
        return reference._replace(keywords=tuple(keywords))

    def _is_type(self, node: cst.CSTNode) -> bool:
        """Whether a string stands where a type is expected."""
        child, parent = node, self._parents[node]
        while isinstance(
            parent,
            cst.Index
            | cst.SubscriptElement
            | cst.Subscript
            | cst.Element
            | cst.List
            | cst.BinaryOperation,
        ):
            if isinstance(parent, cst.Subscript):
                generic = _name_of(parent.value)
                if generic == "Literal" or (
                    generic == "Annotated" and child is not parent.slice[0]
                ):
                    return False
                if generic in (
                    "Optional",
                    "Union",
                    "List",
                    "Dict",
                    "Tuple",
                    "Callable",
                    "Sequence",
                ):
                    return True
            child, parent = parent, self._parents[parent]
        if isinstance(parent, cst.Arg) and isinstance(call := self._parents[parent], cst.Call):
            function, is_first = _name_of(call.func), parent is call.args[0]
            return (function, is_first) in (("cast", True), ("TypeVar", False))
        if isinstance(parent, cst.AnnAssign):
            return _name_of(parent.annotation.annotation) == "TypeAlias"
        return isinstance(parent, cst.Annotation)

    def _in_string(self, node: cst.SimpleString) -> Iterator[Reference]:
        start = self._offset(node) + len(node.prefix + node.quote)
        for found in _DOTTED.finditer(node.raw_value):
            starts = [
                start + found.start() + part.start() for part in re.finditer(r"\w+", found[0])
            ]
            yield self._bound(node, found[0].split("."), starts)

    def _access(self, name: cst.Name) -> Iterator[Access]:
        parent, start = self._parents[name], self._offset(name)
        if isinstance(parent, cst.Attribute) and parent.attr is name:
            root = _root_of(parent)
            first = self._reference(root) if isinstance(root, cst.Name) else None
            is_set = bool(self._value_of(parent)) and bool(
                first and first.parts == ("self", name.value)
            )
            yield Access(name.value, start, self._instance_of(parent.value, 0), is_set, first)
        elif owner := self._class_of_member(name):
            yield Access(name.value, start, self._bases(owner, 0), is_definition=True)

    def _class_of_member(self, name: cst.Name) -> cst.ClassDef | None:
        """The class in whose body the name is defined, or used as in `@name.setter`."""
        parent = self._parents[name]
        is_named = isinstance(parent, cst.FunctionDef | cst.AssignTarget | cst.AnnAssign)
        is_defined = is_named and name is not getattr(parent, "value", None)
        bindings = self._referents.get(name, ())
        scopes = [self._finder.scopes[name]] if is_defined else [each.scope for each in bindings]
        owners = (getattr(scope, "node", None) for scope in scopes)
        return next((owner for owner in owners if isinstance(owner, cst.ClassDef)), None)

    def _enclosing_class(self, node: cst.CSTNode) -> cst.ClassDef | None:
        while not isinstance(node, cst.ClassDef | cst.Module):
            node = self._parents[node]
        return node if isinstance(node, cst.ClassDef) else None

    def _bases(self, owner: cst.ClassDef | None, depth: int) -> Classes:
        if not owner:
            return None
        found = [self._named_by(base.value, depth + 1) or () for base in owner.bases]
        return tuple(reference for each in found for reference in each)

    def _named_by(self, node: cst.CSTNode, depth: int) -> Classes:
        """The imported classes behind an expression that names a class."""
        if isinstance(node, cst.SimpleString):
            named = [r for r in self._in_string(node) if r.parts[-1] not in ("Optional", "None")]
            return tuple(named) if len(named) == 1 and named[0].imports else None
        if isinstance(node, cst.BinaryOperation) and _name_of(node.right) == "None":
            return self._named_by(node.left, depth)
        if isinstance(node, cst.Subscript):
            inner = node.slice[0].slice
            is_optional = _name_of(node.value) == "Optional" and isinstance(inner, cst.Index)
            return self._named_by(
                getattr(inner, "value", inner) if is_optional else node.value, depth
            )
        root = _root_of(node)
        if not isinstance(root, cst.Name) or depth > 8:
            return None
        reference = self._reference(root, node)
        if root is not node and reference.end != self._offset(getattr(node, "attr", root)) + len(
            _name_of(node)
        ):
            return None
        nodes = [getattr(each, "node", None) for each in self._assignments(root, root.value)]
        if root is node and len(nodes) == 1 and isinstance(nodes[0], cst.ClassDef):
            return self._bases(nodes[0], depth)
        return None if reference.is_rebound else (reference,)

    def _instance_of(self, node: cst.CSTNode, depth: int) -> Classes:
        if isinstance(node, _LITERALS):
            return ()
        if isinstance(node, cst.Call):
            is_super = _name_of(node.func) == "super"
            return (
                self._bases(self._enclosing_class(node), depth)
                if is_super
                else self._named_by(node.func, depth)
            )
        if not isinstance(node, cst.Name) or depth > 8:
            return self._named_by(node, depth) if isinstance(node, cst.Attribute) else None
        targets = [
            each.node for each in self._assignments(node, node.value) if type(each) is Assignment
        ]
        if not targets or any(isinstance(each, cst.ClassDef) for each in targets):
            return self._named_by(node, depth)
        found = [self._given_to(target, depth + 1) for target in targets]
        is_one = all(each is not None and _paths(each) == _paths(found[0] or ()) for each in found)
        return found[0] if is_one else None

    def _given_to(self, target: cst.CSTNode, depth: int) -> Classes:
        """The class of what a parameter or a variable is given."""
        parent = self._parents.get(target)
        annotated = target if isinstance(target, cst.Param) else parent
        if isinstance(annotated, cst.Param | cst.AnnAssign) and annotated.annotation:
            return self._named_by(annotated.annotation.annotation, depth)
        if isinstance(target, cst.Param):
            is_self = target.name.value in ("self", "cls")
            return self._bases(self._enclosing_class(target), depth) if is_self else None
        value = self._value_of(target)
        return self._instance_of(value, depth) if value else None


def _paths(references: tuple[Reference, ...]) -> list[tuple[str, ...]]:
    return [reference.parts for reference in references]
