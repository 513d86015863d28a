"""Every macro of a project, and what that says about where a function runs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.heads import FUNCTION
from codemods.syntax.cpp.scopes import Scope

from .corpus import Corpus

_DEFINITION = regex(r"define[ \t]+(\w+)([^\n]*(?:(?<=\\)\n[^\n]*)*)")
_AFTER_CAPTURES = regex(r"\]\s*([\w\s]+)(?:\([^;{}]*\))?[\w\s>:-]*$")
DEVICE = r"\b__(?:(?:device|global)__|attribute__ ?\(\((?:device|global))\b"
CONSTANT = r"\bconst(?:expr|eval)\b"
# For macros of other libraries, there is only the name to go by.
_DEVICE_NAME = regex(
    r"_*(?:[A-Z0-9]+_+)*(?:(?:HOST_?)?DEVICE|HOSTDEV|HD|HDI|GLOBAL|KERNEL|CONSTEXPR\d*)(?:_[A-Z_]*)?"
    r"|KOKKOS_\w*FUNCTION|RAFT_\w*FUNCTION|EIGEN_DEVICE_FUNC|_CCCL_API|DI"
)


def _definitions(source: Source) -> Iterator[tuple[str, str, str]]:
    """The file's path, and the name and the body of each macro."""
    for match in _DEFINITION.finditer(source.text):
        if source.text[source.line_start(match.start()) : match.start()].strip() == "#":
            yield source.path, match[1], match[2]


class Macros:
    def __init__(self, tree: Tree) -> None:
        self.bodies: dict[str, list[tuple[str, str]]] = defaultdict(list)  # path and text
        self._users: dict[str, set[str]] = defaultdict(set)
        self.leading_to = cache(self._leading_to)
        self.marks = cache(self._marks)
        self._is_device = cache(self._is_device_scope)
        for path, name, body in tree.shared(Corpus).scan(_definitions):
            self.bodies[name].append((path, body))
            for word in re.findall(r"[A-Za-z_]\w+", body):
                self._users[word].add(name)

    def _leading_to(self, pattern: str) -> set[str]:
        """The macros whose expansion may hold the pattern."""
        search = re.compile(pattern).search
        found = {name for name, bodies in self.bodies.items() if any(search(b) for _, b in bodies)}
        pending = list(found)
        while pending:
            fresh = self._users.get(pending.pop(), set()) - found
            found |= fresh
            pending += fresh
        return found

    def _marks(self, head: str, pattern: str) -> bool:
        """Whether a function's head holds a keyword, by itself or through a macro."""
        words = re.findall(r"\w+", head)
        guessed = [w for w in words if w not in self.bodies and _DEVICE_NAME.fullmatch(w)]
        # In `template <bool USE_GLOBAL_MEMORY>`, the word marks nothing.
        is_foreign = guessed and set(guessed) - set(re.findall(r"\w+", _in_angles(head)))
        return bool(
            is_foreign or re.search(pattern, head) or self.leading_to(pattern).intersection(words)
        )

    def is_device_code(self, scope: Scope) -> bool:
        """Whether the scope is in a function or a lambda that may run on the GPU."""
        return any(map(self._is_device, scope.chain()))

    def _is_device_scope(self, scope: Scope) -> bool:
        if scope.holds_declarations:
            return False
        head = scope.code[scope.head_start : scope.start]
        if scope.head.kind == FUNCTION:
            return self.marks(head[: scope.head.name_start], DEVICE)
        return self.marks("".join(_AFTER_CAPTURES.findall(head[-400:])), DEVICE)


def _in_angles(head: str) -> str:
    inside = ""
    while innermost := re.search(r"<[^<>]*>", head):
        inside += innermost[0]
        head = head.replace(innermost[0], " ")
    return inside
