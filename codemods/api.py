"""The Python API: plan, inspect, diff, apply. The command is a thin layer over it."""

import os
from collections.abc import Callable, Sequence

from codemods.engine.given_moves import load_moves
from codemods.engine.planner import make_plan
from codemods.engine.project import Project, find_projects, journal_path, shown
from codemods.model.change import Change, Coverage, Edit, Finding, Harmless, NewFile, Place
from codemods.model.errors import MigrationError
from codemods.model.options import Options
from codemods.model.plan import FileChange, Plan
from codemods.rules import select_rules
from codemods.settings import Settings, find_config, with_config
lazy from codemods.engine import writer
lazy from codemods.engine.clang_format import format_changed_lines
lazy from codemods.engine.parallel import Progress
lazy from codemods.engine.verify.build import BuildVerification, build_plans
lazy from codemods.engine.verify.units import Verification, verify_plans
lazy from codemods.model.moves import Moves
lazy from codemods.moves_file import format_moves
lazy from codemods.report.patch import format_patch

__all__ = [
    "Change",
    "Coverage",
    "Edit",
    "FileChange",
    "Finding",
    "Harmless",
    "MigrationError",
    "NewFile",
    "Place",
    "Plan",
    "Settings",
    "apply",
    "describe_moves",
    "diff",
    "plan",
    "recover",
    "verify",
    "verify_with",
]  # fmt: skip

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_DEFAULTS = Settings()


def plan(
    paths: Paths = ".", settings: Settings = _DEFAULTS, progress: Progress | None = None
) -> list[Plan]:
    """Work out what to do, and write nothing. There is one plan for each project in `paths`."""
    return [_plan(project, settings, progress) for project in _projects(paths)]


def diff(plans: Sequence[Plan]) -> bytes:
    """The plans as a patch that `git apply` accepts."""
    return format_patch(plans)


def apply(plans: Sequence[Plan]) -> None:
    """Write the plans. Each is written whole or not at all."""
    written: list[str] = []
    for each in (each for each in plans if each.files):
        try:
            writer.write(each)
        except MigrationError as error:
            if not written:
                raise
            done = ", ".join(written)
            raise MigrationError(
                f"{shown(each.root)}: {error} (already migrated: {done})"
            ) from error
        written.append(shown(each.root))


def recover(paths: Paths = ".") -> int:
    """Finish any write that was killed. Returns how many files that took."""
    count = 0
    for project in _projects(paths):
        if os.path.lexists(journal_path(project.root)):
            count += writer.recover(project.root)
    return count


def verify(
    plans: Sequence[Plan], build_dir: str | os.PathLike[str], progress: Progress | None = None
) -> Verification:
    """Compile the migrated text with the commands in `build_dir`, and write nothing."""
    return verify_plans(plans, os.fspath(build_dir), progress)


def verify_with(
    plans: Sequence[Plan], command: str, show: Callable[[str], None] | None = None
) -> BuildVerification:
    """Run a shell command in a migrated copy of each project. `show` gets each line of output."""
    return build_plans(plans, command, show)


def describe_moves(paths: Paths = ".", settings: Settings = _DEFAULTS) -> str:
    """The declared and learned moves of the first project, in the config format."""
    project = _projects(paths or ".")[0]
    return format_moves(load_moves(project, settings, find_config(project.root), True) or Moves())


def _projects(paths: Paths) -> list[Project]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return find_projects([os.fspath(path) for path in listed])


def _plan(project: Project, given: Settings, progress: Progress | None) -> Plan:
    config = find_config(project.root)
    settings = with_config(given, config)
    moves = load_moves(project, settings, config)
    select = settings.select
    if select is not None and (settings.moves or settings.upstream):
        select = [*select, "moves"]
    rules = [r for r in select_rules(select, settings.ignore or ()) if moves or r.family != "moves"]
    options = Options(
        frozenset(rule.family for rule in rules),
        settings.qualify or "inline",
        settings.nvtx3_include or "direct",
        settings.launch_check,
        settings.range_template,
        settings.range_functions,
        moves,
    )
    result = make_plan(project, rules, options, settings.exclude or (), progress)
    if os.path.lexists(journal_path(project.root)):
        message = "a write was interrupted; run nvtx-migrate without --dry-run to finish it"
        finding = Finding(Place("."), message, rule="interrupted")
        result = result._replace(findings=(finding, *result.findings))
    if settings.clang_format:
        result = format_changed_lines(result)
    return result
