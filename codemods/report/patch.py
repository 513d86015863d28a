"""Plans as a git patch. Hunks come from the edits, so the cost follows them and not the file."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
lazy from difflib import SequenceMatcher

from codemods.engine.project import relative
from codemods.model.change import Edit, apply_edits
from codemods.model.plan import FileChange, Plan
from codemods.model.prefixes import shared_length

_CONTEXT = 3
# The first old line that changes, the line after the last, and the lines that replace them.
_Replacement = tuple[int, int, list[bytes]]


def base_folder(plans: Sequence[Plan]) -> str:
    """Where a report's paths start: the one repository, or the folder that holds them all."""
    tops = {plan.repository or plan.root for plan in plans}
    here = os.path.realpath(os.getcwd())
    if len(tops) > 1 and all(relative(top, here) is not None for top in tops):
        return here
    return os.path.commonpath(list(tops))


def path_from(base: str, plan: Plan, path: str) -> str:
    return relative(os.path.normpath(os.path.join(plan.root, path)), base) or "."


def format_patch(plans: Sequence[Plan]) -> bytes:
    base = base_folder(plans) if plans else ""
    pieces: list[bytes] = []
    for plan in plans:
        for file in plan.files:
            new = file.new_path and path_from(base, plan, file.new_path)
            pieces += _file_patch(file, path_from(base, plan, file.path), new)
    return b"".join(pieces)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % ord(match[0]), name)
    return name if escaped == name else b'"%s"' % escaped


def _file_patch(file: FileChange, old: str, new: str | None) -> Iterator[bytes]:
    before, after = _quoted(f"a/{old}"), _quoted(f"b/{new or old}")
    yield b"diff --git %s %s\n" % (before, after)
    edits = file.edits
    if new is None:
        yield b"deleted file mode %s\n" % (b"100755" if file.is_executable else b"100644")
        after, edits = b"/dev/null", (Edit(file.path, 0, len(file.old), b""),)
    elif file.is_new:
        yield b"new file mode 100644\n"
        before = b"/dev/null"
    elif new != old:
        yield b"rename from %s\nrename to %s\n" % (_quoted(old), _quoted(new))
    lines = _lines(file.old)
    if replacements := list(_replacements(file.old, lines, edits)):
        for sign, name in ((b"---", before), (b"+++", after)):
            yield b"%s %s%s\n" % (sign, name, b"\t" if b" " in name else b"")
        yield from _hunks(lines, replacements)


def _lines(data: bytes) -> list[bytes]:
    """For git, only LF ends a line."""
    return io.BytesIO(data).readlines()


def _replacements(data: bytes, lines: list[bytes], edits: Sequence[Edit]) -> Iterator[_Replacement]:
    starts = list(accumulate(map(len, lines), initial=0))
    clusters: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first = max(min(bisect_right(starts, edit.start), len(lines)) - 1, 0)
        end = min(bisect_right(starts, edit.end), len(lines))
        together = [edit]
        if clusters and first <= clusters[-1][1]:
            first, _, together = clusters.pop()
            together.append(edit)
        clusters.append((first, end, together))
    for first, end, together in clusters:
        base = starts[first]
        shifted = [
            Edit(path, start - base, end - base, text) for path, start, end, text in together
        ]
        old, new = lines[first:end], _lines(apply_edits(data[base : starts[end]], shifted))
        head = shared_length(old, new)
        tail = shared_length(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        yield from _without_shared_lines(first + head, old, new)


def _without_shared_lines(first: int, old: list[bytes], new: list[bytes]) -> Iterator[_Replacement]:
    if len(old) > 200 or set(old).isdisjoint(new):
        if old or new:
            yield first, first + len(old), new
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield first + start, first + end, new[new_start:new_end]


def _hunks(lines: list[bytes], replacements: list[_Replacement]) -> Iterator[bytes]:
    groups: list[list[_Replacement]] = []
    for replacement in replacements:
        if groups and replacement[0] - groups[-1][-1][1] <= 2 * _CONTEXT:
            groups[-1].append(replacement)
        else:
            groups.append([replacement])
    shift = 0
    for group in groups:
        start = position = max(group[0][0] - _CONTEXT, 0)
        stop = min(group[-1][1] + _CONTEXT, len(lines))
        body = []
        for first, end, new in group:
            body += [b" " + line for line in lines[position:first]]
            body += [b"-" + line for line in lines[first:end]] + [b"+" + line for line in new]
            position = end
        body += [b" " + line for line in lines[position:stop]]
        growth = sum(len(new) - (end - first) for first, end, new in group)
        old_range, new_range = _range(start, stop), _range(start + shift, stop + shift + growth)
        yield b"@@ -%s +%s @@\n" % (old_range, new_range)
        shift += growth
        for line in body:
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _range(start: int, stop: int) -> bytes:
    return b"%d,%d" % (start + (stop > start), stop - start)
