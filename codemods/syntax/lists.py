"""Removing one item from a list without breaking the list."""

import re

from codemods.model.change import Edit
from codemods.model.source import Source


def remove_word(source: Source, code: str, start: int, end: int, continued: bool = False) -> Edit:
    """From a list that spaces or semicolons separate. `code` is the text without comments.

    With `continued`, lines are joined by backslashes.
    """
    line_start, line_end = source.line_start(start), source.line_end(end)
    before, after = code[line_start:start], code[end:line_end]
    if not before.strip():
        if not after.strip() or (continued and after.strip() == "\\"):
            if continued and not after.strip() and code.endswith("\\\n", 0, line_start):
                previous = code[source.line_start(line_start - 1) : line_start - 2]
                return source.edit(line_start - 2 - _trailing_space(previous), line_end)
            return source.edit(line_start, source.next_line(end))
        if after.strip() == ")" and source.text[line_start - 2 : line_start - 1].strip():
            last = source.line_start(line_start - 1)
            if code[last:line_start] == source.text[last:line_start]:
                return source.edit(line_start - 1, end)
    elif not continued and before.endswith(";"):
        return source.edit(start - 1, end)
    elif _trailing_space(before) and not (before.rstrip().endswith("=") and after[:1] == " "):
        return source.edit(start - _trailing_space(before), end)
    separators = " \t" if continued else " \t;"
    return source.edit(start, end + len(after) - len(after.lstrip(separators)))


def _trailing_space(text: str) -> int:
    return len(text) - len(text.rstrip(" \t"))


def remove_element(source: Source, start: int, end: int, keep_comma: bool = False) -> Edit:
    """From a list that commas separate. `keep_comma` is for a tuple that is left with one item."""
    text = source.text
    comma = re.compile(r"\s*,[ \t]*").match(text, end)
    stop = comma.end() if comma else end
    line_start = source.line_start(start)
    is_alone = not text[line_start:start].strip()
    if is_alone and re.fullmatch(r"\s*(?:#.*)?", text[stop : source.line_end(stop)]):
        return source.edit(line_start, source.next_line(stop))
    if comma and not text.startswith("\n", stop):
        return source.edit(start, stop)
    start -= 0 if is_alone else _trailing_space(text[line_start:start])
    drops_comma = not comma and not keep_comma and text.endswith(",", 0, start)
    return source.edit(start - drops_comma, stop)
