"""Spends the wait for a large search on work that the rules would do later.

Only caches are filled here, so no result depends on how far this gets.
"""

from collections.abc import Sequence
from contextlib import suppress

from codemods.engine.tree import DiskTree
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, CPP
from codemods.model.source import Source
from codemods.rules import Rule, family_for
lazy from codemods.build import readers
lazy from codemods.syntax.cpp import conditionals, includes, lexer


def work_while_searching(tree: DiskTree, rules: Sequence[Rule]) -> None:
    """The first file that needs something shows a family to import. Each such file is parsed."""
    concerned = (
        (source, family)
        for source in tree.early_hits()
        if (family := family_for(source, tree.options))
    )
    for index, (source, family) in enumerate(concerned):
        if not index:
            for rule in (each for each in rules if each.family == family):
                rule.load()
        with suppress(Unreadable):
            _parse(source)


def _parse(source: Source) -> None:
    if source.language == CMAKE:
        readers.statements_of(source)
    elif source.language == CPP:
        includes.includes_of(source)
        source.derive(lexer.statements_of)
        source.derive(conditionals.conditionals_of)
