"""Decides whether a project needs a run at all, and starts one if so."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from codemods.engine.project import Project
from codemods.engine.reading import read_source
from codemods.engine.scope import Scope
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, language_by_name
from codemods.model.options import Options
from codemods.model.plan import Plan
from codemods.rules import FAMILIES, Rule, cmake_needles, load_family

if TYPE_CHECKING:
    from codemods.engine.parallel import Progress
    from codemods.engine.tree import DiskTree


_USED_BY_MOST_RULES = ("syntax.cpp.graph", "analysis.system_names", "build.flow", "build.cmake")


def make_plan(
    project: Project,
    rules: Sequence[Rule],
    options: Options,
    exclude: Sequence[str] = (),
    progress: "Progress | None" = None,
) -> Plan:
    scope = Scope(project.named, exclude)
    relevant = [
        path
        for path in project.named
        if not scope.is_excluded(path) and _is_relevant(project, path, options)
    ]
    if not relevant:  # This is the hook's usual case, in which nothing is searched or imported.
        return Plan(project.root, project.repository)

    from codemods.engine.tree import DiskTree

    families = list(map(load_family, options.families))
    needles = {needle for family in families for needle in family.needles(options)}
    with closing(DiskTree(project, options, sorted(needles), progress, scope)) as tree:
        for family in families:
            tree.will_find(cmake_needles(family), [CMAKE])
        # The search runs while the imports go on.
        from codemods.engine.assembly import assemble

        _load_rules_meanwhile(tree, rules)
        return assemble(tree, rules, scope, relevant)


def _load_rules_meanwhile(tree: "DiskTree", rules: Sequence[Rule]) -> None:
    """Spend the wait for a large search on imports. Its first hits show a family that will run."""
    for module in _USED_BY_MOST_RULES:
        if tree.is_searching:
            import_module(f"codemods.{module}")
    for path in filter(language_by_name, tree.early_hits()):
        with suppress(Unreadable):
            if family := _family_for(tree.project, path, tree.options):
                for rule in (each for each in rules if each.family == family):
                    rule.load()
                return


def _is_relevant(project: Project, path: str, options: Options) -> bool:
    try:
        return os.path.isdir(project.absolute(path)) or bool(_family_for(project, path, options))
    except Unreadable:
        return True


def _family_for(project: Project, path: str, options: Options) -> str | None:
    """The first of the selected families that the file concerns."""
    source = read_source(project, path)
    names = (name for name in FAMILIES if name in options.families)
    return next((n for n in names if source and load_family(n).is_relevant(source, options)), None)
