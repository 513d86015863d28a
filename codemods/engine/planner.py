"""Decides whether a project needs a run at all, and starts one if so."""

import os
from collections.abc import Sequence
from contextlib import closing

from codemods.engine.project import Project
from codemods.engine.reading import read_source
from codemods.engine.scope import Scope
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE
from codemods.model.options import Options
from codemods.model.plan import Plan
from codemods.rules import Rule, cmake_needles, family_for, load_family
lazy from codemods.engine.assembly import assemble
lazy from codemods.engine.head_start import work_while_searching
lazy from codemods.engine.parallel import Progress
lazy from codemods.engine.tree import DiskTree


def make_plan(
    project: Project,
    rules: Sequence[Rule],
    options: Options,
    exclude: Sequence[str] = (),
    progress: Progress | None = None,
) -> Plan:
    scope = Scope(project.named, exclude)
    relevant = [
        path
        for path in project.named
        if not scope.is_excluded(path) and _is_relevant(project, path, options)
    ]
    if not relevant:  # This is the hook's usual case, in which nothing is searched or imported.
        return Plan(project.root, project.repository)

    families = list(map(load_family, options.families))
    needles = {needle for family in families for needle in family.needles(options)}
    with closing(DiskTree(project, options, sorted(needles), progress, scope)) as tree:
        work_while_searching(tree, rules)
        for family in families:  # This waits until the first search has freed the other cores.
            tree.will_find(cmake_needles(family), [CMAKE])
        return assemble(tree, rules, scope, relevant)


def _is_relevant(project: Project, path: str, options: Options) -> bool:
    if os.path.isdir(project.absolute(path)):
        return True
    try:
        source = read_source(project, path)
    except Unreadable:
        return True
    return bool(source and family_for(source, options))
