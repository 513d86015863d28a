"""What would keep a range from compiling or from nesting, whichever way it is written."""

import re

from codemods.model.change import Edit
from codemods.model.source import Source
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import IncludeGraph, Node
from codemods.syntax.cpp.scopes import Scope

# NVTX3 includes <unistd.h>. These are its names that a program is likely to have taken.
_FUNCTIONS = "access|alarm|dup|fork|link|nice|pause|pipe|sync|truncate|unlink|u?sleep"
_TAKEN = re.compile(
    rf"(?m)^[A-Za-z_][\w \t*&]*[ \t*&](?:({_FUNCTIONS})\s*[(\[=;]|(read|write|open|close)\s*[\[=;])"
)


def obstacle(
    graph: IncludeGraph, source: Source, function: Scope, includes: list[Edit]
) -> str | None:
    body = function.code[function.start : function.end]
    if "co_" in body and re.search(r"\bco_(?:await|yield)\b", body):
        return "it is a coroutine, so a scoped range would stay open while it is suspended"
    if (
        source.path.endswith(".h")
        and not re.search("::|<< ?<", body)
        and _is_c(graph, source, function)
    ):
        return "a C file includes it; push and pop a range by hand"
    if any(b"nvtx3/" in edit.text for edit in includes) and (name := _clash(graph, source)):
        return f"NVTX3 brings in <unistd.h>, which also declares `{name}`; rename that"
    return None


def _is_c(graph: IncludeGraph, source: Source, function: Scope) -> bool:
    around = source.derive(conditionals_of).around(function.start)
    if len(function.path) > 1 or any(re.search("cplusplus|CUDACC", b.condition) for b in around):
        return False
    return any(path.endswith(".c") for path in graph.users([source.path]))


def _clash(graph: IncludeGraph, source: Source) -> str | None:
    def taken(node: Node) -> str | None:
        if isinstance(node, str) or "unistd.h" in node.text:
            return None
        for match in _TAKEN.finditer(node.text):
            outline = graph.outline(node)
            scope = outline.at(match.start())
            if outline.code.startswith(match[0], match.start()) and not scope.path:
                return match[1] or match[2]
        return None

    return next(map(taken, graph.passing(graph.reach(source), "posix", taken)), None)
