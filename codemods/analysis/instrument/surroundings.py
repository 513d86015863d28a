"""Whether a statement that was seen in one function also fits another."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.heads import ENUM, FUNCTION, NAMESPACE, is_lambda
from codemods.syntax.cpp.lexer import (
    blank_opaque,
    code_of,
    flatten,
    is_word_at,
    occurrences,
    token_before,
)
from codemods.syntax.cpp.scopes import Scope

from .corpus import Corpus
from .definitions import definitions
from .macros import Macros

# A word that is no member, and is not called, qualified or used as a type.
_VARIABLE = regex(r"(?<![\w.>:#])[a-z]\w*\b(?!\s*(?:[({\w]|::|<[^<=]|[*&]\s*\w))")
_DECLARED = regex(r"\b(?!return\b|else\b)\w+>*[\s*&]+(?=(\w+)\s*[=;,(){\[])")
_UNIVERSAL = regex(
    r"do|else|break|continue|return|throw|true|false|nullptr|const|void|bool|char|int|long|unsigned"
    r"|float|double|mutable|std(?:err|out)|cerr|cout|endl|errno|\w+_t"
    r"|(?:k|cu[a-z]*|hip[a-z]*|musa|nv[a-z]*|nccl)[A-Z]\w*"
)
_LEAK = regex(r"\w[\s*&]+\w+\s*=(?!=)")
_RETURNS = r"\b(?:return|ASSERT_(?:EQ|NE|TRUE|FALSE))\b"  # GoogleTest's do
_THROWING = ("RAFT_CHECK_CUDA", "RAFT_CUDA_TRY")


class Surroundings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(IncludeGraph)
        self._macros = tree.shared(Macros)
        self.needs_variable = cache(self._needs_variable)
        self._leaks = cache(self._find_leak)
        self._namespaces = cache(self._find_namespaces)
        self._declarations = cache(self._find_declarations)

    def admit(self, source: Source, offset: int, name: str) -> bool:
        """A macro that leans on the code around it fits only where a use shows that it does."""
        macros, outline = self._macros, self._graph.outline(source)
        scope = outline.at(offset)
        if name not in macros.bodies and not self._aborts(scope, name):
            return True
        if self._leaks(name) or not self.is_in_namespace(source, scope, name):
            return False
        # A jump from above the first use could cross an initialisation.
        must_follow = self.needs_variable(name) or name in macros.leading_to(r"\bgoto\b")
        if not (must_follow or name in macros.leading_to(_RETURNS) or self._aborts(scope, name)):
            return True
        if not (body := _body(scope)):
            return False
        uses = occurrences(scope.code, name, body.start, offset if must_follow else body.end)
        return any(
            _body(other) is body and (not must_follow or other in scope.chain())
            for other in map(outline.at, uses)
        )

    def is_in_namespace(self, source: Source, scope: Scope, name: str) -> bool:
        """Whether the scope sees what a macro takes, unqualified, from a namespace."""
        return all(
            scope.path[: len(home)] == home or self._is_using(source, home[-1])
            for home in self._namespaces(name)
        )

    def _is_using(self, source: Source, namespace: str) -> bool:
        """Whether the file reaches a using-directive for the namespace, outside all functions."""
        pattern = re.compile(rf"(?m)^using namespace [\w:]*\b{namespace};")
        return self._graph.reaches_text(source, pattern)

    def _find_namespaces(self, name: str) -> set[tuple[str, ...]]:
        homes = set()
        for header, body in self._expansion(name):
            for written in set(re.findall(r"(?<![\w:.>])[A-Za-z_][\w:]*(?=\s*[(\w])", body)):
                *qualifier, last = written.split("::")
                outline = self._graph.outline(header)
                scopes = map(outline.at, definitions(outline.code, last))
                paths = [scope.path for scope in scopes if scope.head.kind == NAMESPACE]
                if paths:
                    homes.add(min(paths)[: max(len(min(paths)) - len(qualifier), 0)])
        return homes - {()}

    def _expansion(self, name: str) -> Iterator[tuple[Source, str]]:
        """Each definition of a macro, and of those that it uses."""
        bodies, names = self._macros.bodies, [name]
        for each in names:
            for path, text in bodies.get(each, ()):
                body = blank_opaque(text)
                names += {word for word in re.findall(r"\w+", body) if word in bodies} - {*names}
                if header := self._tree.read(path):
                    yield header, body

    def _find_leak(self, name: str) -> bool:
        """Whether a macro declares a variable outside any block, so that a second use clashes."""
        return any(_LEAK.search(flatten(body)) for _, body in self._expansion(name))

    def _aborts(self, scope: Scope, name: str) -> bool:
        """Whether the macro throws where nothing may, which compilers warn of."""
        if not (function := scope.function):
            return False
        head = scope.code[function.head_start : function.start]
        if not (function.head.name[-1].startswith("~") or "noexcept" in head):
            return False
        return name in _THROWING or name in self._macros.leading_to(r"\bthrow\b")

    def _needs_variable(self, name: str) -> bool:
        """Whether a macro's expansion names a local variable or a member that it is not given."""
        for header, body in self._expansion(name):
            parameters = body.partition(")")[0] if body.startswith("(") else ""
            bound = {*re.findall(r"\w+", parameters), *_DECLARED.findall(body), *self._pasted(body)}
            for word in set(_VARIABLE.findall(body)) - bound:
                is_global = re.search(rf"(?m)^\w[^(\n]*\b{word}\b", header.text)
                if not (is_global or word in self._macros.bodies or _UNIVERSAL.fullmatch(word)):
                    return True
        return False

    def _pasted(self, body: str) -> Iterator[str]:
        """The words that become part of another, as in `CONCAT(range_, __LINE__)`."""
        yield from re.findall(r"(\w+)\s*##", body)
        for name, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", body):
            if name in self._macros.leading_to("##"):
                yield from re.findall(r"\w+", arguments)

    def declares(self, source: Source, function: Scope, name: str, files: int) -> bool:
        """Whether a constant or a type is known in the function, given the headers in `files`."""
        *qualifier, last = name.split("::")
        places = self._declarations(last)
        for node, at in places:
            scope = self._graph.outline(node).at(at)
            home = tuple(part for part in scope.path if part not in qualifier)
            is_reached = at < function.start if node is source else self._graph.bit(node) & files
            is_in_view = not scope.function and function.path[: len(home)] == home
            if is_reached and (is_in_view or last in self._macros.bodies):
                return True
        return not places  # it comes with a library

    def _find_declarations(self, word: str) -> list[tuple[Source, int]]:
        places = []
        for source in self._tree.shared(Corpus).holding([word]):
            code = source.derive(code_of)
            for at in occurrences(code, word):
                before = token_before(code, at)[0]
                is_typed = before in "*>" or (is_word_at(before, 0) and before != "return")
                if is_typed or self._graph.outline(source).at(at).head.kind == ENUM:
                    places.append((source, at))
        return places


def _body(scope: Scope) -> Scope | None:
    """The function or the lambda that a `return` here would leave."""
    for each in scope.chain():
        if each.head.kind == FUNCTION or is_lambda(each.code[each.head_start : each.start]):
            return each
    return None
