"""The imported names that other modules rely on, which therefore keep their spelling."""

import re

from codemods.analysis.moves.python_names import PythonNames
from codemods.model.source import Source
from codemods.model.words import words_in
from codemods.syntax.python_imports import chains_in, imports_of


def exported_names(names: PythonNames, sources: list[Source]) -> dict[str, set[str]]:
    """For each file, by its path."""
    exported: dict[str, set[str]] = {}
    for source in sources:
        words = words_in(source.text)
        _look_up_imported(names, source, words & names.old_words)
        if source.path.rpartition("/")[2].startswith("__init__."):
            exported[source.path] = words
        elif listed := re.findall(r"(?m)^__all__\b[^\[(]*[\[(]([^\])]*)", source.text):
            exported[source.path] = words_in(" ".join(listed))
    for module, word in names.modules.crossed:
        # Lone scripts in several folders may share a name, and any of them may be the one.
        for path in names.modules.paths_named(module):
            exported.setdefault(path, set()).add(word)
    return exported


def _look_up_imported(names: PythonNames, source: Source, words: set[str]) -> None:
    """The lookups leave a record of the modules that they pass through."""
    chains = [chain for chain in source.derive(chains_in) if not words.isdisjoint(chain)]
    for statement in source.derive(imports_of):
        for alias in statement.aliases:
            local = statement.local(alias)
            for parts in {(local,), *(each for each in chains if local in (each[0], "*"))}:
                if not words.isdisjoint((*parts, *alias.name)):
                    names.origin(source, statement, alias, parts)
