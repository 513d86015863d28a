"""Runs the rules on a tree, and assembles their results into a plan."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.engine.holds import Holds
from codemods.engine.scope import Scope
from codemods.engine.suppression import Suppressions
from codemods.engine.tree import DiskTree
from codemods.model.change import Change, Coverage, Edit, Finding, Place, Result, merge_edits
from codemods.model.errors import unknown_name
from codemods.model.plan import FileChange, Plan
from codemods.model.source import Source
from codemods.model.tree import FileJob, file_key, guarded
from codemods.rules import Rule, all_names


def assemble(tree: DiskTree, rules: Sequence[Rule], scope: Scope, awake: list[str]) -> Plan:
    """`awake` has the named paths that may need something."""
    results = _run(tree, rules)
    results += [finding._replace(rule="unreadable") for finding in tree.refused.values()]
    results += _uncovered(tree, awake)
    changes = [result for result in results if isinstance(result, Change)]
    results += _misspelt_suppressions(tree, changes)
    holds = Holds(tree, scope, changes, [r for r in results if isinstance(r, Finding)])
    accepted = sorted(holds.accepted, key=lambda change: change.place)
    findings = {(f.place, f.message): f for f in reversed(list(holds.findings()))}
    return Plan(
        tree.project.root,
        tree.project.repository,
        tuple(_file_changes(tree, holds.accepted)),
        tuple(accepted),
        tuple(sorted(findings.values())),
        tuple(r for r in results if isinstance(r, Coverage) and r.path in scope),
    )


def _run(tree: DiskTree, rules: Sequence[Rule]) -> list[Result]:
    results: list[Result] = []
    jobs: dict[Source, list[tuple[str, FileJob]]] = defaultdict(list)
    # All are imported first, since git is still searching.
    for rule, check in [(rule.name, rule.load().check) for rule in rules]:
        for result in check(tree):
            if isinstance(result, FileJob):
                jobs[result.source].append((rule, result))
            else:
                results.append(_stamp(result, rule))

    def run_jobs(source: Source) -> list[Result]:
        return [_stamp(r, rule) for rule, job in jobs[source] for r in guarded(job.work, source)]

    return [*results, *tree.each(run_jobs, sorted(jobs, key=lambda source: source.path))]


def _stamp(result: Result, rule: str) -> Result:
    return result if isinstance(result, Coverage) else result._replace(rule=rule)


def _uncovered(tree: DiskTree, named: list[str]) -> Iterator[Finding]:
    """A path that the user named is never passed over in silence."""
    for path in named:
        if path and not tree.covers(path) and not any(p.startswith(path + "/") for p in tree.paths):
            location = tree.project.absolute(path)
            if os.path.isfile(location) or (os.listdir(location) and not tree.submodules):
                message = "git ignores it, so it was not examined; add it with `git add --force`"
                yield Finding(Place(path), message, rule="ignored")


def _misspelt_suppressions(tree: DiskTree, changes: list[Change]) -> Iterator[Finding]:
    """The user meant to keep something in such a file, so nothing in it is changed."""
    for path in sorted({path for change in changes for path in change.paths}):
        source = tree.read(path)
        lines = source.derive(Suppressions).names if source else {}
        unknown = {name: line for line in sorted(lines, reverse=True) for name in lines[line]}
        for name, line in unknown.items():
            if name and name not in all_names():
                message = str(unknown_name("rule", name, all_names()))
                yield Finding(Place(path, line or 1), message, (file_key(path),), "suppression")


def _file_changes(tree: DiskTree, changes: list[Change]) -> Iterator[FileChange]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    destinations: dict[str, str | None] = {}
    for change in changes:
        for edit in change.edits:
            edits[edit.path].append(edit)
        if change.move_to or change.delete:
            destinations[change.place.path] = change.move_to
    for path in sorted({*edits, *destinations}):
        source, new_path = tree.read(path), destinations.get(path, path)
        assert source
        merged = tuple(merge_edits(edits[path])) if new_path else ()
        is_executable = bool(os.stat(tree.project.absolute(path)).st_mode & 0o100)
        file = FileChange(path, new_path, source.data, merged, is_executable)
        if new_path != path or file.new != file.old:
            yield file
