"""Proves a plan with the user's own compiler."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from codemods.engine.parallel import Progress, cores
from codemods.engine.project import Project
from codemods.engine.tree import DiskTree
from codemods.model.change import apply_edits, merge_edits
from codemods.model.errors import MigrationError
from codemods.model.options import Options
from codemods.model.plan import Plan
from codemods.syntax.cpp.graph import IncludeGraph

from .database import Unit, checking_command, find_database, read_units
from .shadow import Shadow

_ERROR = re.compile(
    r"(?m)^(.*?)(?:[:(]\d+\)?)*:? (?:fatal |catastrophic )?error(?: #[\w-]+)?: (.*)$"
)
_Texts = dict[str, bytes | None]  # by absolute path; None where a file is gone


class UnitResult(NamedTuple):
    path: str
    passed: bool
    output: str
    reads: frozenset[str]

    @property
    def errors(self) -> list[str]:
        return [match[0] for match in _ERROR.finditer(self.output)]


class Verification(NamedTuple):
    checked: int
    failed: tuple[UnitResult, ...]
    failed_before: tuple[UnitResult, ...]  # with the same errors, none of which concern the change
    uncovered: tuple[str, ...]  # changed files that no unit reads

    @property
    def passed(self) -> bool:
        return not self.failed


def verify_plans(plans: Sequence[Plan], build_dir: str, progress: Progress | None) -> Verification:
    database = find_database(build_dir)
    build, roots = os.path.dirname(database), [plan.root for plan in plans]
    texts, words = dict(_migrated(plans)), _changed_words(plans)
    listed, touched = _listed_and_touched(plans)
    units = [
        unit
        for unit in read_units(database)
        if texts.get(unit.path, b"") is not None and _is_touched(unit, listed, touched)
    ]
    with tempfile.TemporaryDirectory(prefix="nvtx-migrate-") as temporary:
        home = os.path.realpath(temporary)

        def run(name: str, some: list[Unit], overlay: _Texts) -> dict[Unit, UnitResult]:
            if not some:
                return {}
            shadow = Shadow(os.path.join(home, name), roots, build, overlay, touched)
            done = _in_parallel(lambda unit: _compile(unit, shadow, home), some, progress)
            return dict(zip(some, done, strict=True))

        after = run("after", units, texts)
        before = run("before", [unit for unit in units if not after[unit].passed], {})
        # Where the old header is gone already, its absence hides every later error.
        hidden = [unit for unit, result in before.items() if _lacks_header(result, words)]
        before |= run("includes", hidden, dict(_with_new_includes(plans)))
    old_failures = {unit for unit in before if _is_unrelated(after[unit], before[unit], words)}
    reads = {path for result in after.values() for path in (result.path, *result.reads)}
    return Verification(
        len(units),
        tuple(after[unit] for unit in before if unit not in old_failures),
        tuple(after[unit] for unit in before if unit in old_failures),
        tuple(path for path, text in texts.items() if text is not None and path not in reads),
    )


def _absolute(plan: Plan, path: str) -> str:
    return os.path.normpath(os.path.join(plan.root, path))


def _migrated(plans: Sequence[Plan]) -> Iterator[tuple[str, bytes | None]]:
    for plan in plans:
        for file in plan.files:
            yield _absolute(plan, file.path), None
            if file.new_path:
                yield _absolute(plan, file.new_path), file.new


def _with_new_includes(plans: Sequence[Plan]) -> Iterator[tuple[str, bytes | None]]:
    """The old text, but for its includes."""
    for plan in plans:
        if all(file.path == file.new_path for file in plan.files):
            changes = [c for c in plan.changes if c.rule.endswith(("-include", "-source"))]
            for file in plan.files:
                edits = (
                    edit for change in changes for edit in change.edits if edit.path == file.path
                )
                yield _absolute(plan, file.path), apply_edits(file.old, merge_edits(edits))


def _listed_and_touched(plans: Sequence[Plan]) -> tuple[set[str], set[str]]:
    """The projects' files; and of those the changed ones, with all that include them."""
    listed: set[str] = set()
    touched: set[str] = set()
    for plan in (plan for plan in plans if plan.files):
        tree = DiskTree(Project(plan.root, plan.repository, ("",)), Options(), ())
        users = IncludeGraph(tree).users(file.path for file in plan.files)
        listed |= {_absolute(plan, path) for path in tree.paths}
        touched |= {_absolute(plan, path) for path in users}
    return listed, touched


def _is_touched(unit: Unit, listed: set[str], touched: set[str]) -> bool:
    paths = [unit.path, *unit.forced_includes]
    if not touched.isdisjoint(paths):
        return True
    # No project lists what the build generates, or what lies outside it.
    for path in paths:
        if path not in listed and os.path.isfile(path):
            with open(path, errors="replace") as file:
                names = re.findall(r'#\s*include\s*[<"](?:[^>"\n]*[/\\])?([^>"]+)', file.read())
            if not {os.path.basename(each) for each in touched}.isdisjoint(names):
                return True
    return False


def _in_parallel(
    work: Callable[[Unit], UnitResult], units: list[Unit], progress: Progress | None
) -> Iterator[UnitResult]:
    pool = ThreadPoolExecutor(cores())
    try:
        for count, result in enumerate(pool.map(work, units), 1):
            if progress:
                progress("compiling", count, len(units))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def _compile(unit: Unit, shadow: Shadow, home: str) -> UnitResult:
    scratch = tempfile.mkdtemp(dir=home)
    command = checking_command(unit, shadow.redirect, scratch)
    environment = {**os.environ, "LC_ALL": "C"}  # errors are read, so they must be in English
    try:
        process = subprocess.run(
            command, cwd=scratch, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise MigrationError(f"cannot run the compiler {command[0]}: {error.strerror}") from error
    reads = []
    if os.path.exists(listing := os.path.join(scratch, "unit.d")):
        with open(listing, errors="surrogateescape") as file:
            words = re.findall(r"(?:\\[ #]|\S)+", file.read().replace("$$", "$"))
        reads = [os.path.realpath(shadow.original(re.sub(r"\\([ #])", r"\1", w))) for w in words]
    output = shadow.original((process.stdout + process.stderr).decode(errors="replace"))
    return UnitResult(unit.path, process.returncode == 0, output, frozenset(reads))


def _changed_words(plans: Sequence[Plan]) -> set[str]:
    """The headers and names that the migration wrote or took away."""
    texts = [
        text.decode("latin-1")
        for plan in plans
        for file in plan.files
        for edit in file.edits
        for text in (edit.text, file.old[edit.start : edit.end])
    ]
    return {w for text in texts for w in re.findall(r"[\w/]+\.\w+|(?<=::)\w+\b(?!::)", text)}


def _lacks_header(result: UnitResult, words: set[str]) -> bool:
    messages = " ".join(match[2] for match in _ERROR.finditer(result.output))
    return not words.isdisjoint(re.findall(r"[\w/]+\.\w+", messages))


def _is_unrelated(after: UnitResult, before: UnitResult, words: set[str]) -> bool:
    known = {match.groups() for match in _ERROR.finditer(before.output)}
    errors = [match.groups() for match in _ERROR.finditer(after.output)]
    return bool(errors) and all(
        (path, message) in known
        and not re.search(r"(?i)nvtx|nvtoolsext|TVM_\w*DLL", message)
        and words.isdisjoint(re.findall(r"[\w/]+\.\w+|\w+", message))
        for path, message in errors
    )
