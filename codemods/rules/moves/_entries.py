"""Rewrites the moved files that build files list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.change import Edit
from codemods.model.languages import (
    CMAKE,
    CPP,
    FOREIGN,
    MAKE,
    MESON,
    MSBUILD,
    OTHER_BUILD,
    PYTHON_LANGUAGES,
    is_unit,
    language_of,
)
from codemods.model.moves import words_in
from codemods.model.source import Source, as_display_text, as_source_text
from codemods.syntax import cmake, shell
from codemods.syntax.comments import build_code_of
from codemods.syntax.lists import remove_element, remove_word
from codemods.syntax.literals import PLACEHOLDER, Fragment, fragments_of, outside_comments

from ._outcome import Outcome
from ._paths import PATH_MARKS, Match, explain
from ._table import Table

_DOTTED = re.compile(
    r"(?<![^\s;,=:<>'\[\]])(?:\"?\$\{\w+:[-=][^\s{}]*\})?[^\s;,=:<>'\[\].]*\.[^\s;,=:<>'\[\]]*",
    re.A,
)
# A path, with the variables in front of it.
_WORD = re.compile(
    r"(?<![\w.+@/\\$-])((?:\$(?:ENV)?\{[^{}\n]*\}|\$\([^()\n]*\)|\$\w+|@\w+@|\{\w*\}|%s|\"(?=/)|[\w.+/\\-]*(?=\$))*?)"
    r"((?:(?<![})\"])|(?=[/\\a-z]))[\w\x80-\xff.+@/\\-]*\.\w+)(?![\w./\\-])"
)
_READ_ONLY = (FOREIGN, OTHER_BUILD)
_LIST_COMMANDS = {"list": 2, "target_sources": 1, "set": 1, "file": 2}
_KEYWORD = re.compile(r"[A-Z_]+")
_MODULE_DOCSTRING = re.compile(r'\A(?:(?:#[^\n]*)?\n)*r?""".*?"""', re.S)


class _Entry(NamedTuple):
    start: int
    path_start: int
    end: int
    match: Match


def follow_entries(table: Table, source: Source) -> Iterator[Outcome]:
    if source.language in PYTHON_LANGUAGES:
        yield from _python(table, source)
        return
    if source.language in _READ_ONLY:
        yield from _read_only(table, source)
        return
    code = build_code_of(source)
    entries = list(_entries(table, source, code))
    gone = {entry.start for entry in entries if _is_gone(entry.match)}
    for entry in entries:
        if source.language not in (CMAKE, MSBUILD) and shell.is_prose(source, entry.start):
            continue
        edits = None
        line = source.text[source.line_start(entry.start) : entry.start]
        if re.search(r"#\s*include", line) and (names := table.names_in(source.text)):
            move = entry.match.move
            message = f"this C++ names {move.old} and {names[0]}, which moved; migrate it by hand"
            yield Outcome.obstacle(table, source, move, "include", entry.start, message)
            continue
        if _is_gone(entry.match) and source.language == CMAKE:
            edits = _drop_from_cmake(source, entry, gone)
        elif _is_gone(entry.match):
            edits = _drop_from_words(source, code, entry)
        if edits != []:
            yield from _outcomes(table, source, entry, edits)


def _read_only(table: Table, source: Source) -> Iterator[Outcome]:
    """Bindings, and builds whose syntax is not understood."""
    code = re.sub(r"(?m)^\s*(?:#|//)(?!.*include).*", lambda line: " " * len(line[0]), source.text)
    for entry in _entries(table, source, code):
        move = entry.match.move
        fate = f"is now {move.new}" if move.new else "is gone"
        message = f"{move.old} {fate}, and this file is not one that nvtx-migrate can edit"
        topic = "source" if is_unit(move.old) else "include"
        if not entry.match.doubt:
            yield Outcome(move, topic, source.finding(entry.start, f"{message}; mend it by hand"))


def _is_gone(match: Match) -> bool:
    return not (match.doubt or match.move.new) and is_unit(match.move.old)


def _entries(table: Table, source: Source, code: str, before: str = "") -> Iterator[_Entry]:
    for word in _DOTTED.finditer(code):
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
                yield _Entry(found.start(), start, found.end(), match)


def _outcomes(
    table: Table, source: Source, entry: _Entry, removal: list[Edit] | None
) -> Iterator[Outcome]:
    match, move = entry.match, entry.match.move
    topic = "source" if is_unit(move.old) else "include"
    if removal:
        message = f"remove {move.old}, which is gone"
        yield Outcome.change(table, source, move, topic, entry.start, message, removal)
        yield from Outcome.after_removal(source, entry.start, move)
    elif match.spelling and not match.doubt:
        edit = source.edit(entry.path_start, entry.end, as_source_text(match.spelling))
        message = f"{move.old} is now {move.new}"
        yield Outcome.change(table, source, move, topic, entry.start, message, [edit])
    elif _is_gone(match):
        message = f"{move.old} is gone, and this is more than a list entry; remove it by hand"
        yield Outcome.obstacle(table, source, move, topic, entry.start, message)
    else:
        yield Outcome(move, topic, source.finding(entry.start, explain(match)))


def _drop_from_cmake(source: Source, entry: _Entry, gone: set[int]) -> list[Edit] | None:
    """Empty where the mention does no harm, and None where it cannot be dropped."""
    command, argument = cmake.argument_at(source, entry.start)
    if not command or not argument or command.name in ("if", "elseif", "endif", "else", "message"):
        return []
    is_whole = argument.end - argument.start - 2 * argument.is_quoted == entry.end - entry.start
    start, end = (argument.start, argument.end) if is_whole else (entry.start, entry.end)
    if not is_whole and (source.text[start - 1] not in '; "' or source.text[end] not in '; ")\n'):
        return None
    removal = [remove_word(source, source.derive(cmake.code_of), start, end)]
    others = [
        a
        for a in command.arguments
        if not {a.start, a.start + 1} & gone or (a is argument and not is_whole)
    ]
    if command.name in ("set_source_files_properties", "set_property"):
        return _drop_properties(source, command, others, removal, entry.match)
    items = [
        a for a in others[_LIST_COMMANDS.get(command.name, 1) :] if not _KEYWORD.fullmatch(a.value)
    ]
    if command.name in ("add_custom_command", "configure_file", "execute_process"):
        return None
    if command.name == "set" and not items and _is_needed(source, command.first):
        return None
    if items or command.name == "foreach" or (command.name == "set" and len(others) == 1):
        return removal
    if command.name == "set":
        return [source.edit(start, end, '""')]
    return (
        cmake.delete_commands(source, [command])
        if command.name in ("list", "target_sources")
        else None
    )


def _is_needed(source: Source, variable: str) -> bool:
    """Whether a command would lack its one file if the variable were empty."""
    commands, use = source.derive(cmake.commands_of), f"${{{variable}}}"
    if any(c.name == "list" and c.values[:2] == ["APPEND", variable] for c in commands):
        return False
    return any(
        c.name in ("set_source_files_properties", "set_property", "configure_file")
        or (
            c.name in ("add_library", "add_executable")
            and all(value == use or _KEYWORD.fullmatch(value) for value in c.values[1:])
        )
        for c in commands
        if use in c.values
    )


def _drop_properties(
    source: Source,
    command: cmake.Command,
    others: list[cmake.Argument],
    removal: list[Edit],
    match: Match,
) -> list[Edit] | None:
    """The definitions of a source that became a header are needed wherever that is included."""
    values = [argument.value for argument in others]
    split = next((i for i, value in enumerate(values) if value in ("PROPERTIES", "PROPERTY")), 0)
    has_files = any(not _KEYWORD.fullmatch(value) for value in values[:split])
    name, *settings = values[split + 1 :] or [""]
    words = [word for setting in settings for word in re.split(r"[; ]+", setting) if word]
    are_flags = name in ("COMPILE_FLAGS", "COMPILE_OPTIONS") and all(w[:2] == "-D" for w in words)
    is_single = command.name == "set_property" or len(settings) == 1
    is_inherited = re.search("COMPILE_DEFINITIONS|INCLUDE_DIR|-[DI]|-isystem", " ".join(values))
    if not match.move.header or not is_inherited:
        return removal if has_files else cmake.delete_commands(source, [command])
    if not is_single or not (name == "COMPILE_DEFINITIONS" or are_flags):
        return None
    if any(re.search(r'[()#"\\]', word) for word in words):
        return None
    line = f"add_compile_definitions({' '.join(word.removeprefix('-D') for word in words)})"
    if has_files:
        return [*removal, source.insert_below(command.end, source.indent_at(command.start) + line)]
    return [source.edit(command.start, command.end, line)]


def _drop_from_words(source: Source, code: str, entry: _Entry) -> list[Edit] | None:
    start, end = entry.start, entry.end
    quote = code[start - 1 : start]
    if quote and quote in "\"'" and code[end : end + 1] == quote:
        start, end = start - 1, end + 1
    elif quote == '"' and '"' in code[start:end]:
        start -= 1
    if source.language == MSBUILD:
        item = re.fullmatch(
            r'\s*<\w+ Include="[^";]*"\s*/>\s*',
            code[source.line_start(start) : source.line_end(end)],
        )
        return [source.delete_lines(start, end)] if item else None
    if source.language == MESON:
        is_item = re.search(r"(?:[\[,]|files\()\s*$", code[max(0, start - 400) : start])
        return [remove_element(source, start, end)] if is_item else None
    line_start, line_end = shell.logical_line(source, start)
    before, after = code[line_start:start], code[end:line_end]
    function = re.search(r"\$[({]([a-z-]+)\s+$", before) if source.language == MAKE else None
    if function and after.startswith((",", ")", "}")):
        return [] if function[1] in ("wildcard", "filter", "filter-out") else None
    is_rule = source.language == MAKE and re.match(r"[^=\t]*:(?!=)", before + after)
    has_company = re.search(
        r"\.(?:c|cc|cpp|cxx|cu|o)\b(?!:)",
        re.sub(r"-o\s*\S+", "", before + " " + after).partition(":")[2 * bool(is_rule)],
    )
    if is_rule and (":" not in before or not has_company):
        return None
    if (
        re.fullmatch(r"[\s\w]*\+=\s*\(?", before)
        and after.strip() in ("", ")")
        and source.language == MAKE
    ):
        for block in shell.blocks_around(source, start):  # those that are left empty go too
            rest = code[source.next_line(block.start) : line_start] + code[line_end : block.end]
            if rest.strip() == "endif":
                line_start, line_end = block.start, block.end
        return [source.delete_lines(line_start, line_end)]
    in_array = re.search(
        r"=\([^()]*$", re.sub(r"\$\([^()]*\)", "", code[max(0, start - 8192) : start])
    )
    is_list = re.match(r"(?i)[\s\w]*(?:srcs?|sources|files|objs|objects)\w*\s*[:+?]?=", before)
    is_single_file = re.search(r"\b(?:cp|mv|ln|cat|test|sed)\b|\[", before)
    if is_single_file or not (in_array or is_list or has_company):
        return None
    return [
        remove_word(source, code, start, end, continued=not in_array or "\\\n" in before + after)
    ]


def _python(table: Table, source: Source) -> Iterator[Outcome]:
    text = _MODULE_DOCSTRING.sub("", source.text, 1)  # which is not worth loading a parser for
    words = {w for w in words_in(text, PATH_MARKS) if table.paths.may_occur_in(w) or is_unit(w)}
    quoted = "|".join(rf"(?<![<]){re.escape(word)}(?!>[^\"'])" for word in words)
    if not words or not outside_comments(source, quoted):
        return
    for fragment in source.derive(fragments_of):
        if not fragment.is_code and "==" not in fragment.literal.receivers:
            yield from _in_string(table, source, fragment)


def _drop_element(source: Source, fragment: Fragment) -> list[Edit] | None:
    element = fragment.literal.element
    assert element
    before, after = source.text[: element.start].rstrip(), source.text[element.end :]
    if before.endswith("{") and (close := re.match(r"[\s,]*\}", after)):  # `{}` is no set
        return [source.edit(len(before) - 1, element.end + close.end(), "set()")]
    return [fragment.remove_element()]


def _in_pieces(table: Table, source: Source, fragment: Fragment, match: Match) -> Iterator[Outcome]:
    """A path that is not written as one can be dropped, but not respelled."""
    removal = _drop_element(source, fragment) if _is_gone(match) else None
    return _outcomes(table, fragment, _Entry(0, 0, 0, match._replace(spelling=None)), removal)


def _in_string(table: Table, source: Source, fragment: Fragment) -> Iterator[Outcome]:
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
            continue  # a sentence that mentions the file
        removal = None
        if _is_gone(entry.match) and is_whole and element:
            removal = _drop_element(source, fragment)
        elif _is_gone(entry.match) and sum(map(is_unit, words)) > 1:
            removal = [remove_word(fragment, text, entry.start, entry.end)]
        yield from _outcomes(table, fragment, entry, removal)
