"""A Python file cut down to the statements that matter, and the scopes around them.

What a name means depends only on the statements that mention it, so LibCST gives the same answer
for the excerpt as for the file, in a fraction of the time.
"""

from bisect import bisect_right
from collections.abc import Iterable

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_outline import Statement, code_of, statement_at, top_level

_CONTINUES = regex(r"(?:elif|else|except|finally)\b")


class Excerpt:
    def __init__(self, source: Source, offsets: Iterable[int]) -> None:
        self._source = source
        self._code = source.derive(code_of)
        self._wanted: set[Statement] = set()
        for offset in offsets:
            statement = statement_at(source, offset)
            while statement and statement not in self._wanted:
                self._wanted.add(statement)
                statement = statement.parent
        self._pieces: list[str] = []
        self._starts = [0]  # where each piece starts in the excerpt
        self._origins: list[int] = []  # and in the file
        self._add_block(top_level(source))
        self.text = "".join(self._pieces)

    def origin(self, offset: int) -> int:
        """The offset in the file of an offset in the excerpt."""
        index = min(bisect_right(self._starts, offset), len(self._origins)) - 1
        return self._origins[index] + offset - self._starts[index] if self._origins else 0

    def _add_block(self, block: list[Statement], keeps_all: bool = False) -> bool:
        """Returns whether any statement of the block is kept."""
        count = len(self._pieces)
        for clauses in self._compounds(block):
            if keeps_all or not self._wanted.isdisjoint(clauses):
                for clause in clauses:
                    self._add(clause)
        return len(self._pieces) > count

    def _compounds(self, block: list[Statement]) -> list[list[Statement]]:
        """The clauses of an `if` or a `try` belong together, as do decorators and their subject."""
        groups: list[list[Statement]] = []
        for statement in block:
            is_decorated = groups and self._code.startswith("@", groups[-1][-1].start)
            if is_decorated or (groups and _CONTINUES.match(self._code, statement.start)):
                groups[-1].append(statement)
            else:
                groups.append([statement])
        return groups

    def _add(self, statement: Statement) -> None:
        text = self._source.text
        self._append(statement.line, text[statement.line : statement.end] + "\n")
        is_match = self._code.startswith("match", statement.start)
        if statement.block and not self._add_block(statement.block, keeps_all=is_match):
            first = statement.block[0]
            self._append(first.line, text[first.line : first.start] + "pass\n")

    def _append(self, origin: int, piece: str) -> None:
        self._pieces.append(piece)
        self._origins.append(origin)
        self._starts.append(self._starts[-1] + len(piece))
