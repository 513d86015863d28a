"""Whether a launch's stream may be written a second time, or waited for."""

import re
from bisect import bisect_left

from codemods.model.regex import Regex, regex
from codemods.model.source import Source
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.launches import Launch
from codemods.syntax.cpp.lexer import closing, code_of
from codemods.syntax.cpp.scopes import Scope

_MUTATION = regex(r"\+\+|--|(?<![=!<>])=(?!=)")
_STEPPED = regex(r"(\w+)\s*(?:\+\+|--|[-+]=)|(?:\+\+|--)\s*(\w+)")
_GETTER = regex(
    r"(?i)value|view|get|at|front|back|\w*_cast|cudaStream_t|(?!.*(?:next|new|create|make|acquire|pool))\w*stream\w*"
)


def is_captured(source: Source, function: Scope, launch: Launch) -> bool:
    """Whether the function may be capturing a graph at the launch."""
    marks = source.derive(_capture_marks)
    index = bisect_left(marks, (launch.start,))
    if not index or marks[index - 1][0] < function.start:
        return False
    # An end above the launch may be that of an early return, and then another follows below.
    return marks[index - 1][1] or any(
        offset < function.end and not begins for offset, begins in marks[index : index + 1]
    )


def _capture_marks(source: Source) -> list[tuple[int, bool]]:
    """Each call that begins (True) or ends a capture."""
    code, verb = source.derive(code_of), re.compile(r"(?i)(?:(begin|start)|end|stop)_?c\Z")
    calls = (call.start() for call in re.finditer(r"apture\s*\(", code))
    verbs = (verb.search(code, max(0, offset - 8), offset) for offset in calls)
    return [(match.start(), bool(match[1])) for match in verbs if match]


def is_repeatable(graph: IncludeGraph, source: Source, launch: Launch) -> bool:
    if not launch.stream:
        return True
    code = source.derive(code_of)
    stream = code[slice(*launch.stream)]
    # In `<<<…, streams[i]>>>(parts[i++])`, the second evaluation would give another stream.
    call_text = code[launch.chevrons : launch.end]
    changed = _STEPPED.findall(call_text) if re.search(r"\+[+=]|-[-=]", call_text) else []
    if _MUTATION.search(stream) or any(re.search(rf"\b{a or b}\b", stream) for a, b in changed):
        return False
    for call in re.finditer(r"(?:(\w+)\s*(?:\.|->)\s*)?\b(\w+)\s*(?:<[^()]*>)?\s*\(", stream):
        receiver, name = call[1] or "", call[2]
        if not _GETTER.fullmatch(name) or re.search(r"(?i)pool", receiver):
            return False
        if "stream" in name.lower() and _advances(graph, source, receiver, name):
            return False
    return True


def _advances(graph: IncludeGraph, source: Source, receiver: str, name: str) -> bool:
    """Whether the project defines this getter so that it changes state, as a pool's does."""
    files, key = graph.reach(source), ("mutates", name)
    for node in graph.passing(files, key, lambda n: isinstance(n, Source) and _mutators(n, name)):
        assert isinstance(node, Source)
        for offset in _mutators(node, name):
            owner = graph.outline(node).at(offset).path[-2:-1]
            if not receiver or graph.reaches_text(source, _declaration("".join(owner), receiver)):
                return True
    return False


def _declaration(kind: str, variable: str) -> Regex:
    """Of a variable of this type and name."""
    return re.compile(rf"{kind}(?<!\w{kind})\b[\s&*>]*(?:const[\s&*]*)?{variable}\b")


def _mutators(source: Source, name: str) -> list[int]:
    """The offsets, inside their bodies, of the file's definitions that change something."""
    head = re.compile(rf"{name}(?<=[\s:&*]{name})\s*\([^(){{}};]*\)[\w\s]*\{{")
    if not head.search(source.text):
        return []
    code = source.derive(code_of)
    bodies = ((m.end(), code[m.end() : closing(code, m.end() - 1)]) for m in head.finditer(code))
    return [start for start, body in bodies if _MUTATION.search(body) or "Create" in body]
