"""Works out which attributes of Python classes and keywords of functions were renamed."""

import re
from collections import Counter
from collections.abc import Iterator

from codemods.model.moves import Kind, Move
from codemods.model.regex import regex
from codemods.syntax.python_imports import Dotted
from codemods.syntax.python_modules import (
    CLASS,
    FUNCTION,
    Modules,
    Thing,
)
from codemods.syntax.python_outline import code_of

from .evidence import Evidence
from .history import PYTHON_FILES, History
from .python_declarations import parameters_in, with_members
from .python_successors import Successors
from .tracing import Gone, Tracer

_MEMBER = regex(r"\n[ \t]{1,4}(?:(?:async )?def (\w+)|(\w+) ?[=:])| self\.(\w+) ?[=:]")


class Members:
    def __init__(self, history: History, evidence: Evidence, successors: Successors) -> None:
        self._history = history
        self._evidence = evidence
        self._successors = successors
        self._old, self._new = successors.old, successors.new
        self._tracer = Tracer(history, evidence, successors.covers, with_members, is_global=False)

    def lost_words(self, module: Dotted) -> set[str]:
        """The methods and fields that a module's text no longer defines. This parses nothing."""
        path = self._old.paths[module]
        blobs = (
            self._successors.files[0][path],
            self._successors.files[1].get(self._history.final_path(path), ""),
        )
        before, after = (Counter(_MEMBER.findall(self._history.read(b).text)) for b in blobs)
        return {"".join(groups) for groups in before - after}

    def still_written(self, words: set[str]) -> set[str]:
        """Those of the words that the library's newest code has as an attribute of anything."""
        lines = self._history.lines_with(words, PYTHON_FILES)
        return words & {word for line in lines for word in re.findall(r"(?:\.|def )(\w+)", line)}

    def moves(self, old: Thing, new: Thing | None) -> list[Move]:
        """The moves of a class's attributes or a function's keywords, without their owner."""
        binding = self._old.binding(old)
        if not binding or not new or not new.name:
            return []
        moves = list(self._keywords(old, new))
        for owner in self._with_bases(old) if binding.kind == CLASS else ():
            for word in (
                self._old.bindings(owner) if owner.module in self._successors.changed else ()
            ):
                if word.startswith("__") or self._new.member(new, word):
                    continue
                if self._old.member(old, word) == Thing(owner.module, (*owner.name, word)):
                    moves += self._attribute(owner, word, new)
        return moves

    def _with_bases(self, thing: Thing) -> list[Thing]:
        found = [thing]
        for each in found:
            found += [base for base in self._old.bases(each) if base.name and base not in found]
        return found

    def _attribute(self, owner: Thing, word: str, new: Thing) -> Iterator[Move]:
        fate = self._tracer.trace(self._old.paths[owner.module], (*owner.name, word))
        if not isinstance(fate, Gone) and self._new.member(new, fate.name[-1]):
            yield Move(Kind.ATTRIBUTE, word, fate.name[-1])
        elif not self._new.may_have(new, word):
            yield Move(Kind.ATTRIBUTE, word, note=fate.note if isinstance(fate, Gone) else "")

    def _keywords(self, old: Thing, new: Thing) -> Iterator[Move]:
        before, after = _parameters(self._old, old), _parameters(self._new, new)
        if not before or after is None or "**" in after:
            return
        read = self._history.read
        for word in (each for each in before if each not in after and each != "**"):
            commits = [
                commit
                for commit, entry in self._history.changes_to(self._old.paths[old.module])
                if read(entry.old_blob).text.count(word) != read(entry.new_blob).text.count(word)
            ]
            fresh = [each for each in after if each not in before]
            tally = self._evidence.tally(word, commits)
            winner = tally.winner(fresh)
            perhaps = f"; perhaps now {' or '.join(fresh)}" if fresh else ""
            note = f"removed by {commits[-1].name}{perhaps}" if commits and not winner else ""
            yield Move(Kind.KEYWORD, word, winner, note=note)


def _parameters(modules: Modules, thing: Thing) -> list[str] | None:
    """The names that a function or a class can be called with. `**` stands for any other."""
    binding = modules.binding(thing)
    if binding and binding.kind == CLASS and (init := modules.member(thing, "__init__")):
        thing, binding = init, modules.binding(init)
    source = modules.source(thing.module)
    if not source or not binding or binding.kind != FUNCTION:
        return None
    head = source.derive(code_of)[binding.statement.start : binding.statement.end]
    names = (name[:2] if name.startswith("**") else name for name in parameters_in(head))
    return [name for name in names if name == "**" or (name != "self" and name[0] != "*")]
