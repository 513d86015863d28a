"""Says what a list of architectures is left with on CUDA 13, once its old ones are skipped."""

import re
from collections.abc import Iterator
from functools import cache

from codemods.build.flow import Flow
from codemods.build.model import Role, Statement, Word, reference
from codemods.model.languages import CMAKE, MAKE, PYTHON
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.cmake import argument_at

from .architectures import Old, build_text_of
from .build_guards import holds_on_13, is_deliberate
from .spellings import KEY, spellings_in

_APPENDS = regex(r"[^=]*\+=|(?i:list|string)\s*\(\s*(?:APPEND|PREPEND|INSERT)")
# What parts two lists or two commands within one statement.
_PARTS = regex(r"&&|\|\||;[\s;]|\belse\b|[?:]\s|\]\s*,\s*\[|\)\s*,\s*\w*\(|\$<|>")
_BY_POSITION = r"\bNAME\[[1-9]\]|\(GET\s+NAME\s+[1-9]|\(word\s+[2-9]\s*,\s*\$[({]NAME[)}]"
_LOOPS = ("foreach", "for")


def _has_new(text: str, flags_only: bool) -> bool:
    return any(not s.is_old and (s.is_flag or not flags_only) for s in spellings_in(text))


class Survivors:
    def __init__(self, tree: Tree) -> None:
        self._flow = tree.shared(Flow)
        self._visiting: set[Word] = set()
        self._is_joined = cache(self._is_joined_by_new)

    def has_any(self, old: Old) -> bool:
        """Whether a newer architecture goes wherever this one does."""
        if old.word and not old.spelling.is_flag and self._is_single(old.word):
            return False
        if self._is_read_by_position(old):
            return False
        if _is_in_list_with_new(old):
            return True
        if not old.word:
            return old.source.language == PYTHON and _is_appended_with_new(old)
        is_whole = old.spelling.is_flag or old.word.text == old.spelling.text
        return is_whole and self._is_joined(old.word, old.spelling.is_flag)

    def _is_read_by_position(self, old: Old) -> bool:
        """An item in the middle of a list would be another one once the old ones are gone."""
        code = build_text_of(old.source)
        if word := old.word:
            names = {each.variable for item in self._flow.uses(word) for each in item.route}
            texts = list(map(build_text_of, self._flow.files.related(word.source)))
        else:
            line = code[old.source.line_start(old.spelling.start) : old.spelling.start]
            names, texts = set(re.findall(r"^\s*(\w+)\s*=", line)), [code]
        return any(
            re.search(_BY_POSITION.replace("NAME", name), text)
            for name in filter(str.isidentifier, names)
            for text in texts
            if name in text
        )

    def _is_single(self, word: Word) -> bool:
        """Whether it is a whole argument of a command that takes one value there."""
        if word.command == "printf" or any(each.text == "RANGE" for each in word.statement.words):
            return True
        argument = (
            argument_at(word.source, word.start)[1] if word.source.language == CMAKE else None
        )
        if not argument or argument.value != word.written:
            return word.command == "call"
        parameters = (w for item in self._flow.uses(word) for w in item.route if w.start == w.end)
        return word.is_positional or any(each.is_positional for each in parameters)

    def _is_joined_by_new(self, word: Word, is_flag: bool) -> bool:
        if any(self._brings_new(word, each, is_flag) for each in self._beside(word)):
            return True
        if not word.variable or word in self._visiting or "#" in word.variable:
            return False
        self._visiting.add(word)
        readers = [r for r in self._flow.readers(word) if r.role not in (Role.PRINTED, Role.TESTED)]
        is_looped = word.command in _LOOPS
        verdict = bool(readers) and all(
            (is_looped or each.text == reference(word.variable))
            and self._is_joined(each, is_flag or is_looped)
            for each in readers
        )
        self._visiting.remove(word)
        return verdict

    def _beside(self, word: Word) -> Iterator[Word]:
        """The words that surely end up in the same list."""
        statement, code = word.statement, build_text_of(word.source)
        for other in statement.words:
            between = code[min(word.end, other.end) : max(word.start, other.start)]
            is_alike = (other.variable, other.conditions) == (word.variable, word.conditions)
            if other != word and is_alike and not _PARTS.search(between):
                yield other
        for other in self._fellow_setters(word):
            theirs = [c for c in other.statement.conditions if c not in statement.conditions]
            first, second = sorted((statement, other.statement), key=lambda each: each.start)
            is_kept = _appends(second, word.variable) or (
                first.source is not second.source and _appends(first, word.variable)
            )
            if other.statement is not statement and is_kept and holds_on_13(theirs):
                yield other

    def _fellow_setters(self, word: Word) -> list[Word]:
        """The words that are given to the same variable, or to the same target's options."""
        if not word.variable and not word.command.endswith("compile_options"):
            return []
        name = re.compile(rf"\b{re.escape(word.variable or word.command)}\b")
        files = self._flow.files.related(word.source) if word.variable else [word.source]
        words = (w for each in self._flow.statements_with(name, files) for w in each.words)
        return [w for w in words if (w.variable, w.target) == (word.variable, word.target)]

    def _brings_new(self, word: Word, other: Word, is_flag: bool) -> bool:
        """A variable that may hold the old one instead is an alternative, and no companion."""
        if other.text == reference(word.variable):
            return False
        values = self._flow.values(other)
        is_alternative = other.text != values[0] if values else True
        if is_alternative and not set(values).isdisjoint(self._flow.values(word)):
            return False
        return any(_has_new(value, is_flag) for value in values)

    def is_harmless(self, word: Word) -> bool:
        """Whether nothing reads it, or the build itself takes it out for CUDA 13."""
        items = self._flow.uses(word)
        is_unread = word.role is Role.STORED and all(len(item.route) == 1 for item in items)
        return (is_unread and not _may_be_read_outside(word)) or self.is_reset_for_13(word)

    def is_reset_for_13(self, word: Word) -> bool:
        route = [each for item in self._flow.uses(word) for each in item.route]
        # In CMake, another folder may have a variable of the same name to itself.
        is_scoped = word.source.language == CMAKE
        files = (
            {each.source for each in route} if is_scoped else self._flow.files.related(word.source)
        )
        return any(
            _resets_for_13(other, name, word.statement)
            for name in {each.variable for each in route if each.variable.isidentifier()}
            for other in self._flow.statements_with(re.compile(rf"\b{name}\b"), files)
        )


def _may_be_read_outside(word: Word) -> bool:
    source, statement = word.source, word.source.text[word.statement.start : word.statement.end]
    is_top = source.path.lower().endswith(("makefile", "cmakelists.txt"))
    is_shared = source.language == MAKE and re.search(
        r"(?m)^\s*(?:export|-?include)\b", source.text
    )
    return not is_top or bool(is_shared or re.search(f"{KEY}|CACHE|PARENT_SCOPE|ENV", statement))


def _resets_for_13(other: Statement, variable: str, own: Statement) -> bool:
    """Whether a later statement, which only a test for CUDA 13 controls, replaces the value."""
    is_later = other.source is not own.source or other.start > own.start
    theirs = [each for each in other.conditions if each not in own.conditions] if is_later else []
    if not theirs or holds_on_13(theirs) is False or not all(is_deliberate([c]) for c in theirs):
        return False
    is_set = any(each.variable == variable for each in other.words)
    is_default = re.search(r"\?=|CACHE", other.source.text[other.start : other.end])
    is_replaced = is_set and not is_default and not _appends(other, variable)
    return is_replaced or any(each.role is Role.FILTERED for each in other.words)


def _appends(statement: Statement, variable: str) -> bool:
    is_kept = any(word.text == reference(variable) for word in statement.words)
    written = statement.source.text[statement.start : statement.end]
    return not variable or is_kept or bool(_APPENDS.match(written))


def _is_in_list_with_new(old: Old) -> bool:
    code, own = build_text_of(old.source), old.spelling
    if old.word:
        start, end = old.word.statement.start, old.word.statement.end
    else:
        start, end = max(0, own.start - 2000), own.end + 2000
    for other in spellings_in(code, start, end):
        between = code[min(own.end, other.end) : max(own.start, other.start)]
        # Outside a known statement, only the items of one list or one string count.
        rest = re.sub(r"-[\w=,.+\[\]-]*|arch=\S*?[\"']", "", between)
        is_apart = _PARTS.search(between) or (not old.word and re.search(r"[=\[\]()]", rest))
        if not other.is_old and other.is_flag == own.is_flag and not is_apart:
            return True
    return False


def _is_appended_with_new(old: Old) -> bool:
    """Python's `flags.append(old)` or `flags += [old]`, where the same list gets a new one."""
    code, source = build_text_of(old.source), old.source
    line = code[source.line_start(old.spelling.start) : old.spelling.start]
    name = re.match(r"(\s*)([\w.]+?)(?:\.append|\.extend|\s*\+?=)", line)
    if not name:
        return False
    adds = rf"(?m)^([ \t]*){re.escape(name[2])}(?:\.append|\.extend|\s*\+=).*"
    return any(
        len(each[1]) <= len(name[1]) and _has_new(each[0], old.spelling.is_flag)
        for each in re.finditer(adds, code)
    )
