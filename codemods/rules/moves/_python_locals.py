"""The local names that one Python file imports, and those that a rewrite may bring in."""

import re

from codemods.analysis.moves.python_names import PythonNames
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import (
    IMPORT_START,
    Alias,
    Dotted,
    Import,
    binders_of,
    imports_of,
)
from codemods.syntax.python_outline import Statement, code_of, is_prose, statement_at
from codemods.syntax.python_references import usage_of

# What stands before a word in an f-string's field or in a string annotation.
_CODE_IN_STRING = regex(r"""\{[^{}]*$|(?:[:\[,]|->)\s*["'][\w\[., |]*$""")
_NAMESPACE = regex(r"(?<![\w.])(?:globals|locals|vars|eval|exec)\(")


class Locals:
    def __init__(self, names: PythonNames, source: Source) -> None:
        self._names = names
        self._source = source
        self._package = names.package(source)
        self._claimed: dict[str, Dotted] = {}
        self.binders = source.derive(binders_of)

    def imported(self, statement: Import, alias: Alias) -> Dotted:
        """The whole path that an item names."""
        return (*statement.source(self._package), *alias.name)

    def targets(self, local: str) -> set[Dotted]:
        return {each.target(alias, self._package) for each, alias in self.binders.get(local, ())}

    def claim(self, local: str, path: Dotted) -> bool:
        """Takes a local name for the new path, unless the file means anything else by it."""
        if local not in self._claimed:
            is_other = any(self._names.after(target) != path for target in self.targets(local))
            if is_other or self._is_taken(local):
                return False
        return self._claimed.setdefault(local, path) == path

    def _is_taken(self, local: str) -> bool:
        """Whether the word stands in the code for anything but what is imported under it."""
        is_used = self.is_used_beyond(local, set())
        if not (is_used and self.targets(local)):
            return is_used
        references = usage_of(self._source, [rf"\b{local}\b"]).references
        imported = {each.starts[0] for each in references if each.imports and not each.is_rebound}
        return self.is_used_beyond(local, imported)

    def is_used_beyond(self, local: str, known: set[int]) -> bool:
        """Whether the code has the bare word anywhere but in imports and at the known offsets."""
        source = self._source
        offsets = (found.start() for found in re.finditer(rf"(?<![\w.]){local}\b", source.text))
        return any(
            offset not in known
            and not any(each.start <= offset < each.end for each in source.derive(imports_of))
            and self._may_be_code(offset)
            for offset in offsets
        )

    def may_be_read_indirectly(self, statement: Import, local: str) -> bool:
        """Whether the name is a class's attribute, or may be looked up by a string."""
        source, code = self._source, self._source.derive(code_of)
        line = statement_at(source, statement.start)
        if line and line.parent and code.startswith("class", line.parent.start):
            return True
        places = re.finditer(rf"\b{local}\b", source.text) if _NAMESPACE.search(code) else ()
        return any(code[m.start()] == " " and not is_prose(source, m.start()) for m in places)

    def _may_be_code(self, offset: int) -> bool:
        source = self._source
        line = source.text[source.line_start(offset) : offset]
        is_in_field = not is_prose(source, offset) and _CODE_IN_STRING.search(line)
        return source.derive(code_of)[offset] != " " or bool(is_in_field)

    def is_fallback(self, statement: Import, alias: Alias) -> bool:
        """Whether a `try` or an `if` already picks between this old import and a current one."""
        clause = self._clause_around(statement)
        if not clause or not self._names.follow(self.imported(statement, alias)):
            return False
        return any(
            not self._names.follow(self.imported(other, item))
            and (other.module is not None or item.as_name)
            and (another := self._clause_around(other))
            and another is not clause
            and another.parent is clause.parent
            for other, item in self.binders[statement.local(alias)]
        )

    def _clause_around(self, statement: Import) -> Statement | None:
        line = statement_at(self._source, statement.start)
        clause = line.parent if line and line.start == statement.start else line
        branches = ("try", "except", "if", "elif", "else")
        return clause if clause and self._source.text.startswith(branches, clause.start) else None

    def provider_of(self, local: str, path: Dotted, beside: Import) -> Alias | None:
        """An item that imports the new path already, wherever the statement `beside` has effect."""
        source = self._source
        for statement, alias in self.binders.get(local, ()):
            between = source.derive(code_of)[beside.end + 1 : statement.start]
            is_on_top = source.line_start(statement.start) == statement.start
            is_in_time = is_on_top and not re.search(rf"(?m)^(?!{IMPORT_START}|\)|\s|$)", between)
            new = self._names.after(self.imported(statement, alias)) or ()
            if (statement is beside or is_in_time) and new[: len(path)] == path:
                return alias
        return None
