"""Every macro of a project, and what that says about where a function runs."""

import re
from collections import defaultdict
from functools import cache

from codemods.model.languages import CPP, language_of
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.heads import FUNCTION
from codemods.syntax.cpp.scopes import Scope

_DEFINITION = re.compile(r"define[ \t]+(\w+)([^\n]*(?:(?<=\\)\n[^\n]*)*)")
DEVICE = r"\b__(?:device|global)__\b"
CONSTANT = r"\bconst(?:expr|eval)\b"
# For macros of other libraries, there is only the name to go by.
_DEVICE_NAME = re.compile(
    r"_*(?:[A-Z0-9]+_+)*(?:(?:HOST_?)?DEVICE|HOSTDEV|HD|HDI|GLOBAL|KERNEL|CONSTEXPR\d*)(?:_[A-Z_]*)?"
    r"|KOKKOS_\w*FUNCTION|RAFT_\w*FUNCTION|EIGEN_DEVICE_FUNC|_CCCL_API|DI"
)


class Macros:
    def __init__(self, tree: Tree) -> None:
        self.bodies: dict[str, list[tuple[str, str]]] = defaultdict(list)  # path and text
        self._users: dict[str, set[str]] = defaultdict(set)
        self.leading_to = cache(self._leading_to)
        for path in tree.paths:
            source = tree.read(path, keep=False) if language_of(path) == CPP else None
            for match in _DEFINITION.finditer(source.text) if source else ():
                if (
                    source
                    and source.text[source.line_start(match.start()) : match.start()].strip() == "#"
                ):
                    self.bodies[match[1]].append((path, match[2]))
                    for word in re.findall(r"[A-Za-z_]\w+", match[2]):
                        self._users[word].add(match[1])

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

    def marks(self, head: str, pattern: str) -> bool:
        """Whether a function's head holds a keyword, by itself or through a macro."""
        words = re.findall(r"\w+", head)
        is_foreign = any(w not in self.bodies and _DEVICE_NAME.fullmatch(w) for w in words)
        return is_foreign or bool(
            re.search(pattern, head) or self.leading_to(pattern).intersection(words)
        )

    def is_device_code(self, source: Source, scope: Scope) -> bool:
        """Whether the scope is in a function or a lambda that may run on the GPU."""
        for each in scope.chain():
            if each.holds_declarations:
                continue
            head = each.code[each.head_start : each.start]
            if each.head.kind == FUNCTION:
                head = head[: each.head.name_start]
            else:  # of a lambda's head, what follows its captures
                head = "".join(
                    re.findall(r"\]\s*([\w\s]+)(?:\([^;{}]*\))?[\w\s>:-]*$", head[-400:])
                )
            if self.marks(head, DEVICE):
                return True
        return False
