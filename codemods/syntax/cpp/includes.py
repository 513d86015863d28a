"""Includes and `__has_include` probes."""

import re
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source, as_display_text, as_source_text
from codemods.syntax.cpp.conditionals import Conditionals, conditionals_of, negated, under_condition
from codemods.syntax.cpp.lexer import (
    Directive,
    blank_opaque,
    code_of,
    directives_of,
    scan_directives,
    skip_space,
)

KEYWORDS = ("include", "import", "include_next")
_HEADER_NAME = regex(r'<([^>\n]+)>|"([^"\n]+)"')
# A splice or a block comment carries a directive over the end of its line.
_REST_OF_DIRECTIVE = regex(r"(?:[^\n/\\]+|/\*.*?(?:\*/|\Z)|\\\n|[/\\])*\n?", re.S)
_MACRO_PATH = regex(r"[\w.+/-]*\.\w+")


class Include(NamedTuple):
    path: str  # as spelled, with forward slashes
    start: int  # the span of the path
    end: int
    delimiter: str  # `<` or `"`, or empty where a macro builds the name
    directive: Directive
    prefix: str = ""  # where a macro builds the name: the text before the path

    @property
    def is_probe(self) -> bool:
        return self.directive.keyword not in KEYWORDS

    def respell(self, source: Source, path: str) -> Edit:
        return source.edit(self.start, self.end, as_source_text(path))


def include_line(path: str, delimiter: str = "<") -> str:
    path = as_source_text(path)
    return f"#include <{path}>" if delimiter == "<" else f'#include "{path}"'


def _read(text: str, code: str, directive: Directive, offset: int) -> Include | None:
    offset = skip_space(code, offset)
    if match := _HEADER_NAME.match(text, offset, directive.end):
        start, end = match.span(match.lastindex or 0)
        path = as_display_text(text[start:end]).replace("\\", "/")
        return Include(path, start, end, text[offset], directive)
    if match := _MACRO_PATH.search(text, offset, min(directive.end, offset + 512)):
        return Include(match[0], *match.span(), "", directive, text[offset : match.start()])
    return None


def _includes(text: str, code: str, directives: list[Directive]) -> list[Include]:
    found = (_read(text, code, d, d.argument) for d in directives if d.keyword in KEYWORDS)
    return [include for include in found if include]


def includes_of(source: Source) -> list[Include]:
    """Lexes only as far as the last include, since most files are read for nothing else."""
    return source.derive(_preamble)[0]


def code_up_to(source: Source, offset: int) -> str:
    """The code as far as `offset` at least. For an include's, the rest is not lexed."""
    code = source.derive(_preamble)[1]
    return code if offset <= len(code) else source.derive(code_of)


def _preamble(source: Source) -> tuple[list[Include], str, list[Directive]]:
    ends = [match.end() for match in re.finditer(r"#[^\n#]{0,80}?i(?:nclude|mport)", source.text)]
    line = _REST_OF_DIRECTIVE.match(source.text, ends[-1]) if ends else None
    end = line.end() if line else 0
    code = blank_opaque(source.text[:end])
    directives = scan_directives(code)
    return _includes(source.text, code, directives), code, directives


def unconditional_includes_of(source: Source) -> list[Include]:
    includes, code, directives = source.derive(_preamble)
    conditionals = Conditionals(source.text, code, directives)
    return [include for include in includes if not conditionals.around(include.start)]


def probes_of(source: Source) -> list[Include]:
    """Each `__has_include`, and each `#define` whose whole value is a header name."""
    code, found = source.derive(code_of), []
    probe = re.compile(r'__has_include(?:_next)?\s*\((?=\s*[<"])')
    named = re.compile(r'\s+(\w+)\s+(?=[<"])')
    for directive in source.derive(directives_of):
        matches = list(probe.finditer(code, directive.argument, directive.end))
        macro = directive.keyword == "define" and named.match(code, directive.argument)
        # Any string may be a macro's value, so a quoted one must be seen to be included.
        if macro and (code[macro.end()] == "<" or re.search(rf"include\s+{macro[1]}\b", code)):
            matches.append(macro)
        found += [_read(source.text, code, directive, match.end()) for match in matches]
    return [include for include in found if include]


def delete_includes(source: Source, includes: list[Include]) -> list[Edit]:
    return delete_directives(source, [include.directive for include in includes])


def delete_directives(source: Source, directives: list[Directive]) -> list[Edit]:
    """Delete directives, together with each `#if` that they leave empty."""
    code, conditionals = source.derive(code_of), source.derive(conditionals_of)
    spans = {directive.start: directive.end for directive in directives}

    def is_empty(start: int, end: int) -> bool:
        while (start := skip_space(code, start)) < end and start in spans:
            start = spans[start]
        return start >= end

    groups = {b.group for directive in directives for b in conditionals.around(directive.start)}
    edits = []
    for group in sorted(groups, key=lambda group: -group.start):
        kept = list(group.branches)
        while kept and is_empty(kept[-1].directive.end, kept[-1].end):
            kept.pop()
        if not kept:
            spans[group.start] = group.end
        elif len(kept) < len(group.branches):
            spans[kept[-1].end] = source.line_start(group.branches[-1].end) - 1
        elif (
            len(kept) == 2
            and not kept[1].condition
            and is_empty(kept[0].directive.end, kept[0].end)
        ):
            # Only the `#else` has anything left, so it becomes the `#if`.
            spans[group.start] = source.line_start(kept[0].end) - 1
            opener = under_condition("", negated(kept[0].condition)).partition("\n")[0]
            edits.append(source.edit(kept[1].directive.start, kept[1].directive.end, opener))
    for start, end in spans.items():
        # A comment that starts above the directive's line must keep its end.
        if "*/" in source.text[source.line_start(start) : start]:
            edits.append(source.edit(start, end))
        else:
            edits.append(source.delete_lines(start, end))
    return edits
