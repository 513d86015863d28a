"""Runs the rules on a tree, and assembles their results into a plan."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from types import ModuleType

from codemods.engine import gaps
from codemods.engine.accounting import harmless_mentions, unclaimed
from codemods.engine.findings import findings_to_show
from codemods.engine.git import Git
from codemods.engine.holds import Holds
from codemods.engine.scope import Scope
from codemods.engine.suppression import Suppressions
from codemods.engine.tree import DiskTree
from codemods.model.change import (
    Change,
    Coverage,
    Edit,
    Finding,
    Note,
    Place,
    Result,
    file_group,
    merge_edits,
)
from codemods.model.errors import MigrationError, unknown_name
from codemods.model.languages import CMAKE
from codemods.model.plan import FileChange, Plan
from codemods.model.source import Source
from codemods.rules import (
    FOLLOW_UPS,
    Rule,
    all_names,
    cmake_needles,
    family_of,
    load_family,
    rules_named,
    with_prerequisites,
)


def assemble(tree: DiskTree, rules: Sequence[Rule], scope: Scope, relevant: list[str]) -> Plan:
    """`relevant` has the named paths that may need something."""
    results = _run(tree, rules)
    changes = [result for result in results if isinstance(result, Change)]
    results += _misspelt_suppressions(tree, changes)
    results += gaps.unread_files(tree, [load_family(name) for name in tree.options.families])
    results += gaps.uncovered_paths(tree, relevant)
    findings = [result for result in results if isinstance(result, Finding)]
    unselected = {rule.name for rule in with_prerequisites(rules) if rule not in rules}
    holds = Holds(tree, scope, changes, findings, unselected)
    files = tuple(_file_changes(tree, holds.accepted))
    shown = tuple(findings_to_show(holds, findings))
    results += gaps.unfetched_note(tree)
    if files or shown:  # A healthy repository stays quiet.
        results += [*gaps.submodule_note(tree), *_ignored_new_files(tree, files)]
    results += _follow_ups(tree, holds.accepted)
    return Plan(
        tree.project.root,
        tree.project.repository,
        files,
        tuple(sorted(holds.accepted, key=lambda change: change.place)),
        shown,
        tuple(r for r in results if isinstance(r, Coverage) and r.path in scope),
        tuple(each for each in harmless_mentions(results) if each.place.path in scope),
        tuple(dict.fromkeys(r.message for r in results if isinstance(r, Note))),
        tree.options.moves,
    )


def _run(tree: DiskTree, rules: Sequence[Rule]) -> list[Result]:
    results: list[Result] = []
    for name, group in groupby(with_prerequisites(rules), lambda rule: rule.family):
        family = load_family(name)
        if not _is_relevant(tree, family):
            continue
        idle = family.idle_rules(tree) if hasattr(family, "idle_rules") else ()
        busy = (rule for rule in group if rule not in idle)
        if not idle:
            _start_searches(tree, name)
        own = [result for rule in busy for result in _results_of(rule, tree, rule in rules)]
        results += own
        # A mention may belong to a rule that was not selected, so only a whole family answers.
        if hasattr(family, "mentions") and set(rules_named([name])) <= set(rules):
            mentions = family.mentions(tree)
            results += [finding._replace(rule=name) for finding in unclaimed(mentions, own)]
    return results


def _start_searches(tree: DiskTree, name: str) -> None:
    """git can use the other cores while this process imports the rules and runs them."""
    family = load_family(name)
    if hasattr(family, "start_searches"):
        family.start_searches(tree)
    if follower := _follower_of(tree, name):
        follower.start_advice(tree)


def _follower_of(tree: DiskTree, name: str) -> ModuleType | None:
    is_off = name in FOLLOW_UPS and FOLLOW_UPS[name] not in tree.options.families
    return load_family(FOLLOW_UPS[name]) if is_off else None


def _results_of(rule: Rule, tree: DiskTree, is_selected: bool) -> Iterator[Result]:
    """A rule that runs only as a prerequisite may hold changes back, but says nothing itself."""
    for result in rule.load().check(tree):
        if isinstance(result, Change | Finding):
            yield result._replace(rule=rule.name)
        elif is_selected:
            yield result


def _is_relevant(tree: DiskTree, family: ModuleType) -> bool:
    """The rules of a family that no file concerns are not even imported."""

    def concerns(hits: list[Source]) -> bool:
        return any(family.is_relevant(source, tree.options) for source in hits)

    return (
        not family.needles(tree.options)
        or concerns(tree.find(tree.needles))
        or concerns(tree.find(cmake_needles(family), [CMAKE]))
        or (bool(tree.submodules) and concerns(tree.with_submodules.find(tree.needles)))
    )


def _follow_ups(tree: DiskTree, changes: Sequence[Change]) -> Iterator[Note]:
    for name in FOLLOW_UPS.keys() & map(family_of, {change.rule for change in changes}):
        if follower := _follower_of(tree, name):
            yield from follower.advice(tree)


def _ignored_new_files(tree: DiskTree, files: Sequence[FileChange]) -> Iterator[Note]:
    """The code that uses such a file would be committed without it."""
    paths = [file.added_path for file in files if file.added_path]
    if paths and tree.project.repository:
        with contextlib.suppress(MigrationError):
            given = b"".join(os.fsencode(f"./{path}\0") for path in paths)
            check = Git(tree.project.root, "check-ignore", "--no-index", "-z", "--stdin")
            for path in os.fsdecode(check.output(given, success=(0, 1))).split("\0")[:-1]:
                name = tree.project.shown(path)
                yield Note(f"git ignores the new file {name}; add it with `git add --force`")


def _misspelt_suppressions(tree: DiskTree, changes: list[Change]) -> Iterator[Finding]:
    """The user meant to keep something in such a file, so nothing in it is changed."""
    for path in sorted({path for change in changes for path in change.paths}):
        source = tree.read(path)
        lines = source.derive(Suppressions).names if source else {}
        unknown = {name: line for line in sorted(lines, reverse=True) for name in lines[line]}
        for name, line in unknown.items():
            if name and name not in all_names():
                message = str(unknown_name("rule", name, all_names()))
                yield Finding(Place(path, line or 1), message, (file_group(path),), "suppression")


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
    yield from _new_files(changes, taken={*edits, *destinations.values()})


def _new_files(changes: list[Change], taken: set[str | None]) -> Iterator[FileChange]:
    """Several changes may create the same file, as long as they agree on its text."""
    for path, text in sorted({new for change in changes for new in change.creates}):
        if path in taken:
            raise MigrationError(
                f"{path}: two changes give it different texts, which is a bug in nvtx-migrate; "
                "nothing was written. Run one family at a time with --select"
            )
        taken.add(path)
        yield FileChange(path, path, b"", (Edit(path, 0, 0, text),), is_new=True)
