"""Learns how a project checks a launch, from what follows its launches."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.launches import Launch, launches_of
from codemods.syntax.cpp.lexer import code_of, flatten, statements_of
from codemods.syntax.cpp.macros import macro_at
from codemods.syntax.cpp.statements import statement_end

from .checks import CALL, Checks
from .corpus import Corpus, if_readable
from .defaults import is_default_check
from .error_readers import LAST_ERROR
from .gpu_work import CHEVRONS
from .macros import Macros

# In a template, this stands for the launch itself.
LAUNCH = "{launch}"
_ERROR_HANDLER = regex(r"(?i)check|chk|err|try|call|safe")
_WRAPPED_CALL = regex(r"\(\s*cuda(?:Malloc|Mem|Free|\w+Synchronize|GetLast|PeekAt)")
_PLAIN_ARGUMENTS = regex(rf'(?:(?:{LAST_ERROR}\(\)|__FILE__|__LINE__|__func__|""),?)*')


class _Sighting(NamedTuple):
    template: str
    is_hint: bool = False  # It wraps some other runtime call, and no launch is checked with it.


class CheckIdioms:
    def __init__(self, tree: Tree) -> None:
        self._checks = tree.shared(Checks)
        self._macros = tree.shared(Macros)
        self.users: dict[str, list[Source]] = defaultdict(list)
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)  # by file, folder or project
        self.ranked = cache(self._ranked)
        for source in tree.shared(Corpus).to_edit(CHEVRONS):
            seen = if_readable(self._sightings, source)
            for template in dict.fromkeys(sighting.template for sighting in seen):
                self.users[template].append(source)
            for place in _places(source):
                self._counts[place].update(s.template for s in seen if not s.is_hint)

    def _ranked(self, source: Source) -> list[str]:
        """The templates, with the commonest in the file, its folder and the project first."""
        counts = [self._counts[place] for place in _places(source)]
        return sorted(self.users, key=lambda t: (*(-c[t] for c in counts), -len(self.users[t])))

    def _sightings(self, source: Source) -> Iterator[_Sighting]:
        launches = [each for each in source.derive(launches_of) if not macro_at(source, each.start)]
        found = [sighting for launch in launches for sighting in self._after(source, launch)]
        yield from found or (self._hints(source) if launches else ())

    def _after(self, source: Source, launch: Launch) -> Iterator[_Sighting]:
        span = self._checks.outcome(source, launch.start, launch.end).statement
        if span and span.start < launch.start:
            yield from self._around(source.derive(code_of)[span.start : span.end])
            return
        span = span or next((each for each, _ in self._checks.following(source, launch.end)), None)
        call = CALL.fullmatch(source.derive(code_of), *span) if span else None
        if not call or re.search(rf"{LAST_ERROR}|printf|^assert$|^return$", call[1]):
            return
        if any(is_default_check(body) for _, body in self._macros.bodies.get(call[1], ())):
            return
        # What is checked only in some builds may be declared only in those.
        if not source.derive(conditionals_of).implies(launch.start, call.start()):
            return
        if template := self._template(source, launch, call):
            yield _Sighting(template)
        elif _is_handler_of_runtime_call(call):
            yield _Sighting(f"{call[1]}(cudaGetLastError());", is_hint=True)

    def _around(self, opening: str) -> Iterator[_Sighting]:
        """A macro that takes the launch itself. It must cope with the commas in the chevrons."""
        opening = "".join(opening.split())
        name = opening.rstrip("(")
        bodies = [body for _, body in self._macros.bodies.get(name, ())]
        is_variadic = all(re.match(r"\(\s*\w*\.\.\.\s*\)", body) for body in bodies)
        if bodies and (is_variadic or opening.endswith("((")):
            yield _Sighting(f"{opening}{LAUNCH}{')' * opening.count('(')};")

    def _hints(self, source: Source) -> Iterator[_Sighting]:
        """How a file that checks no launch handles the errors of its other runtime calls."""
        code = source.derive(statements_of)
        for wrapped in _WRAPPED_CALL.finditer(code):
            line = code[source.line_start(wrapped.start()) : wrapped.start()]
            start = wrapped.start() - len(line.lstrip())
            call = CALL.fullmatch(code, start, statement_end(code, start))
            if call and _is_handler_of_runtime_call(call):
                yield _Sighting(f"{call[1]}(cudaGetLastError());", is_hint=True)

    def _template(self, source: Source, launch: Launch, call: re.Match[str]) -> str | None:
        name, arguments = call[1], "".join((call[2] or "").split())
        # A project that checks only its waits still shows how it wraps a runtime call.
        if re.fullmatch(r"cuda(?:Device|Stream)Synchronize\([^,]*\)", arguments):
            return f"{name}(cudaGetLastError());"
        if not self._checks.is_check(source, call[0]):
            return None
        is_handler = re.search(LAST_ERROR, arguments)
        if not (is_handler or self._checks.readers.only_checks(name.rpartition("::")[2])):
            return None
        if _PLAIN_ARGUMENTS.fullmatch(arguments):
            text = re.sub(r'"(?:[^"\\]|\\.)*"', '"{kernel}"', source.text[slice(*call.span())])
            return " ".join(text.split())
        stream = "".join(source.text[slice(*launch.stream)].split()) if launch.stream else "0"
        is_stream = stream.startswith(arguments) or (
            "stream" in arguments.lower() and "," not in arguments
        )
        return f"{name}({{stream}});" if is_stream else None


def _places(source: Source) -> tuple[str, str, str]:
    return source.path, posixpath.dirname(source.path) + "/", ""


def _is_handler_of_runtime_call(call: re.Match[str]) -> bool:
    is_runtime = re.fullmatch(r"\s*cuda(?!GetError)[A-Z]\w+\s*\( *\)\s*", flatten(call[2] or ""))
    return bool(is_runtime and _ERROR_HANDLER.search(call[1]))
