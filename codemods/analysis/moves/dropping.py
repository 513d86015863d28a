"""Takes a file that is gone out of a build's list, and leaves the build valid."""

import re
from collections.abc import Collection
from typing import NamedTuple

from codemods.build.flags import role_of_flag
from codemods.build.flow import Flow
from codemods.build.model import CLOSE, Item, Role, Statement, Word
from codemods.build.readers import statement_at
from codemods.model.change import Edit
from codemods.model.languages import CMAKE, MSBUILD
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.literals import Fragment

from .paths import Match

_ONLY_LOOKS = (Role.TESTED, Role.MATCHED, Role.PRINTED, Role.FILTERED, Role.SEARCHED)
_PROPERTY_COMMANDS = ("set_source_files_properties", "set_property")
_RUNS_COMMAND = regex(r"add_custom_\w+|execute_process")
_NAMES_A_LIST = regex(r"(?i)srcs?|sources|files|objs|objects")
_NEEDS_A_FILE = regex(r"\w*add_(?:library|executable)|set_source_files_properties|set_property")


class Entry(NamedTuple):
    start: int
    path_start: int
    end: int
    match: Match


def drop(flow: Flow, source: Source, entry: Entry, gone: Collection[Entry]) -> list[Edit] | None:
    """Empty where the mention does no harm, and None where it cannot be dropped.

    `gone` holds all the entries of the file that are to be dropped.
    """
    statement = statement_at(source, entry.path_start)
    if not statement or not (word := _word_at(statement, entry)):
        return None
    words = {each for other in gone if (each := _word_at(statement, other))}
    is_in_longer_glob = word.command == "file" and _has_others(flow, word, words)
    if word.role in _ONLY_LOOKS and not is_in_longer_glob:
        return []
    if word.start < entry.start - 1 or word.end > entry.end or word.text.startswith("-"):
        return None
    if word.command in _PROPERTY_COMMANDS:
        return _drop_properties(word, words, entry.match)
    if not all(_can_do_without(flow, item, words) for item in flow.uses(word)):
        return None
    if statement.is_emptied_by(words):
        return statement.delete_with([])
    return statement.rewrite({word: []})


def _word_at(statement: Statement, entry: Entry) -> Word | None:
    """The innermost word that holds the entry's path."""
    around = (w for w in statement.words if w.start <= entry.path_start < w.end)
    return max(around, key=lambda word: word.start, default=None)


def _can_do_without(flow: Flow, item: Item, gone: Collection[Word]) -> bool:
    """Whether the command that the word ends up in still has a file to work on."""
    last = item.word
    if item.role in (Role.COPIED, Role.TARGET) or _RUNS_COMMAND.fullmatch(last.command):
        return False
    if item.role in _ONLY_LOOKS or any(_has_others(flow, word, gone) for word in item.route):
        return True
    if last.source.language == CMAKE:
        return not _NEEDS_A_FILE.fullmatch(last.command)
    return last.source.language == MSBUILD or bool(_NAMES_A_LIST.search(last.variable))


def _has_others(flow: Flow, word: Word, gone: Collection[Word]) -> bool:
    """Whether another file stands in the same list, or is added to the same variable."""
    added = flow.setters(word, word.variable) if word.variable else []
    others = [each for each in added if not each.statement.overwrites] + [
        each
        for each in word.statement.words
        if (each.variable, each.command) == (word.variable, word.command)
    ]
    return any(
        each != word
        and each not in gone
        and each.role not in (Role.TARGET, Role.NAME)
        and not each.text.startswith("-")
        and any(role_of_flag(v) is Role.SOURCE or v.endswith(CLOSE) for v in flow.values(each))
        for each in others
    )


def _drop_properties(word: Word, gone: Collection[Word], match: Match) -> list[Edit] | None:
    """The definitions of a source that became a header are needed wherever that is included."""
    statement, source = word.statement, word.source
    files = [each for each in statement.words if each.role is Role.SOURCE]
    settings = [each for each in statement.words if each.role not in (Role.SOURCE, Role.NAME)]
    removal = statement.rewrite({word: []}) if set(files) - set(gone) else None
    is_inherited = any(
        each.role in (Role.DEFINITION, Role.INCLUDE_PATH) or re.match("-[DI]|-isystem", each.text)
        for each in settings
    )
    if not match.move.header or not is_inherited:
        return removal or statement.delete_with([])
    are_definitions = all(w.role is Role.DEFINITION or w.text[:2] == "-D" for w in settings)
    if not are_definitions or any(re.search(r'[()#"\\]', each.written) for each in settings):
        return None
    line = f"add_compile_definitions({' '.join(w.written.removeprefix('-D') for w in settings)})"
    if not removal:
        return [source.edit(statement.start, statement.end, line)]
    return [*removal, source.insert_below(statement.end, source.indent_at(statement.start) + line)]


def drop_element(source: Source, fragment: Fragment) -> list[Edit] | None:
    element = fragment.literal.element
    assert element
    before, after = source.text[: element.start].rstrip(), source.text[element.end :]
    if before.endswith("{") and (close := re.match(r"[\s,]*\}", after)):  # `{}` is no set
        return [source.edit(len(before) - 1, element.end + close.end(), "set()")]
    return [fragment.remove_element()]
