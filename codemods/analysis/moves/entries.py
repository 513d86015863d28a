"""Rewrites the moved files that build files list."""

import re
from collections.abc import Iterator
from itertools import chain

from codemods.build.flow import Flow
from codemods.model.change import Edit
from codemods.model.languages import (
    CMAKE,
    CPP,
    FOREIGN,
    MSBUILD,
    OTHER_BUILD,
    PYTHON_LANGUAGES,
    is_unit,
    language_of,
)
from codemods.model.regex import regex
from codemods.model.source import Source, as_display_text, as_source_text
from codemods.model.words import words_in
from codemods.syntax import shell
from codemods.syntax.comments import build_code_of
from codemods.syntax.lists import remove_word
from codemods.syntax.literals import PLACEHOLDER, Fragment, fragments_of, outside_comments

from .assembled import report_assembled
from .dropping import Entry, drop, drop_element
from .paths import PATH_MARKS, Match
from .table import Table, role_of
from .uses import Role, State, Use

_DOTTED = regex(
    r"(?<![^\s;,=:<>'\[\]])(?:\"?\$\{\w+:[-=][^\s{}]*\})?[^\s;,=:<>'\[\].]*\.[^\s;,=:<>'\[\]]*",
    re.A,
)
# A path, with the variables in front of it.
_WORD = regex(
    r"(?<![\w.+@/\\$-])((?:\$(?:ENV)?\{[^{}\n]*\}|\$\([^()\n]*\)|\$\w+|@\w+@|\{\w*\}|%s|\"(?=/)|[\w.+/\\-]*(?=\$))*?)"
    r"((?:(?<![})\"])|(?=[/\\a-z]))[\w\x80-\xff.+@/\\-]*\.\w+)(?![\w./\\-])"
)
_READ_ONLY = (FOREIGN, OTHER_BUILD)
_MODULE_DOCSTRING = regex(r'\A(?:(?:#[^\n]*)?\n)*r?""".*?"""', re.S)


def follow_entries(table: Table, source: Source) -> Iterator[Use]:
    yield from report_assembled(table, source)
    if not table.paths.may_occur_in(source.text):
        return
    if source.language in PYTHON_LANGUAGES:
        yield from _python(table, source)
        return
    if source.language in _READ_ONLY:
        yield from _read_only(table, source)
        return
    code = build_code_of(source)
    entries = list(_entries(table, source, code))
    gone = [entry for entry in entries if _is_gone(entry.match)]
    for entry in entries:
        if source.language not in (CMAKE, MSBUILD) and shell.is_prose(source, entry.start):
            yield _harmless(table, source, entry, "it is only printed")
            continue
        edits = None
        line = source.text[source.line_start(entry.start) : entry.start]
        if re.search(r"#\s*include", line) and (names := table.names_in(source.text)):
            move = entry.match.move
            message = f"this C++ names {move.old} and {names[0]}, which moved; migrate it by hand"
            yield table.use(source, entry.start, move, Role.INCLUDE, State.ENTANGLED, message)
            continue
        if entry in gone:
            edits = drop(table.tree.shared(Flow), source, entry, gone)
        if edits == []:
            yield _harmless(table, source, entry, "the build only tests for it, or prints it")
        else:
            yield from _uses(table, source, entry, edits)


def _harmless(table: Table, source: Source, entry: Entry, reason: str) -> Use:
    move = entry.match.move
    return table.use(source, entry.start, move, role_of(move), State.HARMLESS, reason)


def _read_only(table: Table, source: Source) -> Iterator[Use]:
    """Bindings, and builds whose syntax is not understood."""
    code = re.sub(r"(?m)^\s*(?:#|//)(?!.*include).*", lambda line: " " * len(line[0]), source.text)
    for entry in _entries(table, source, code):
        move = entry.match.move
        fate = f"is now {move.new}" if move.new else "is gone"
        message = f"{move.old} {fate}, and this file is not one that nvtx-migrate can edit"
        if not entry.match.doubt:
            detail = f"{message}; mend it by hand"
            yield table.use(source, entry.start, move, role_of(move), State.MANUAL, detail)


def _is_gone(match: Match) -> bool:
    return not (match.doubt or match.move.new) and is_unit(match.move.old)


def _entries(table: Table, source: Source, code: str, before: str = "") -> Iterator[Entry]:
    spans = table.paths.suspect_spans(code)
    for word in chain.from_iterable(_DOTTED.finditer(code, *span) for span in spans):
        if len(word[0]) > 1024 or not table.paths.may_occur_in(word[0], source.text):
            continue
        for found in _WORD.finditer(code, *word.span()):
            variable, spelled = found[1], as_display_text(found[2]).replace("\\", "/")
            start = found.start(2)
            if spelled.startswith(PLACEHOLDER):
                spelled, start = spelled[len(PLACEHOLDER) :], start + len(PLACEHOLDER)
            listed = table.paths.source_of(spelled) or spelled
            if language_of(listed) != CPP:
                continue
            match = table.paths.match(source, listed, variable or before, '"')
            if match and match.spelling and listed != spelled:
                match = match._replace(spelling=match.spelling.rpartition(".")[0] + ".o")
            # A file that names the new path too is choosing between the two.
            if match and not (match.spelling and as_source_text(match.spelling) in code):
                yield Entry(found.start(), start, found.end(), match)


def _uses(table: Table, source: Source, entry: Entry, removal: list[Edit] | None) -> Iterator[Use]:
    match, move = entry.match, entry.match.move
    role = role_of(move)
    if removal:
        message = f"remove {move.old}, which is gone"
        yield table.rewritable(source, entry.start, move, role, message, removal)
        yield from table.superseded(source, entry.start, move)
    elif match.spelling and not match.doubt:
        edit = source.edit(entry.path_start, entry.end, as_source_text(match.spelling))
        message = f"{move.old} is now {move.new}"
        yield table.rewritable(source, entry.start, move, role, message, [edit])
    elif _is_gone(match):
        message = f"{move.old} is gone, and this is more than a list entry; remove it by hand"
        yield table.use(source, entry.start, move, role, State.ENTANGLED, message)
    else:
        yield table.unfollowed(source, entry.start, match)


def _python(table: Table, source: Source) -> Iterator[Use]:
    text = _MODULE_DOCSTRING.sub("", source.text, 1)  # which is not worth loading a parser for
    words = {w for w in words_in(text, PATH_MARKS) if table.paths.may_occur_in(w) or is_unit(w)}
    quoted = "|".join(rf"(?<![<]){re.escape(word)}(?!>[^\"'])" for word in words)
    if not words or not outside_comments(source, quoted):
        return
    for fragment in source.derive(fragments_of):
        if "==" in fragment.literal.receivers:
            for entry in _entries(table, source, fragment.text):
                yield _harmless(table, fragment, entry, "it is only compared with")
        elif not fragment.is_code:
            yield from _in_string(table, source, fragment)


def _in_pieces(table: Table, source: Source, fragment: Fragment, match: Match) -> Iterator[Use]:
    """A path that is not written as one can be dropped, but not respelled."""
    removal = drop_element(source, fragment) if _is_gone(match) else None
    return _uses(table, fragment, Entry(0, 0, 0, match._replace(spelling=None)), removal)


def _in_string(table: Table, source: Source, fragment: Fragment) -> Iterator[Use]:
    element, text = fragment.literal.element, fragment.text
    part = fragment.literal.parts[0]
    around = (
        source.text[element.start : part.end] if element else source.text[part.start : part.end]
    )
    is_built = PLACEHOLDER in text or (element and not element.is_literal)
    label = element and re.fullmatch(r"(@[\w.-]+/)(/[\w./+-]+):([\w./+-]+)", text)  # Bazel's
    if label and (match := table.paths.match(source, f"{label[2]}/{label[3]}", label[1], '"')):
        yield from _in_pieces(table, source, fragment, match)
        return
    if element and is_built and "/" not in text and language_of(text) == CPP:
        # `os.path.join(root, "src", "name.cc")`: the path is in pieces.
        pieces = re.findall(r"[\"']([\w./+-]+)[\"']", source.text[element.start : element.end])
        match = table.paths.match(
            source, "/" + "/".join(pieces), around.split('"')[0].split("'")[0], '"'
        )
        if match:
            yield from _in_pieces(table, source, fragment, match)
        return
    variable = re.sub(r"[\w./+-]*$", "", around) if is_built else ""
    variable = variable if re.search(r"\w\w", variable) else ""
    words = text.split()
    for entry in _entries(table, source, text, variable):
        is_whole = not text[: entry.start].strip(
            "@/:_abcdefghijklmnopqrstuvwxyz" if ":" in text else ""
        ) and entry.end == len(text)
        if not is_whole and not all("." in word or word.startswith("-") for word in words[1:]):
            yield _harmless(table, fragment, entry, "it is a word in a sentence")
            continue
        removal = None
        if _is_gone(entry.match) and is_whole and element:
            removal = drop_element(source, fragment)
        elif _is_gone(entry.match) and sum(map(is_unit, words)) > 1:
            removal = [remove_word(fragment, text, entry.start, entry.end)]
        yield from _uses(table, fragment, entry, removal)
