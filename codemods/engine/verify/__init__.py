"""Proves a plan with the user's own compiler."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from codemods.engine.parallel import Progress, cores
from codemods.engine.project import Project, relative
from codemods.engine.tree import DiskTree
from codemods.model.change import apply_edits, merge_edits
from codemods.model.errors import MigrationError
from codemods.model.options import Options
from codemods.model.plan import Plan
from codemods.syntax.cpp.graph import IncludeGraph

from .database import Unit, checking_command, read_units
from .shadow import Shadow

_ERROR = re.compile(
    r"(?m)^(.*?)(?:[:(]\d+\)?)*:? (?:fatal |catastrophic )?error(?: #[\w-]+)?: (.*)$"
)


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
    units = read_units(build_dir)
    build = os.path.realpath(os.path.dirname(build_dir) if os.path.isfile(build_dir) else build_dir)
    texts = dict(_migrated(plans))
    touched = {path for plan in plans for path in _touched(plan)}
    units = [
        u for u in units if texts.get(u.path, b"") is not None and _is_touched(u, touched, build)
    ]
    roots = [plan.root for plan in plans]
    results, baseline = [], {}
    with tempfile.TemporaryDirectory(prefix="nvtx-migrate-") as temporary:
        home = os.path.realpath(temporary)

        def run(name: str, some: list[Unit], overlay: dict[str, bytes | None]) -> list[UnitResult]:
            shadow = Shadow(os.path.join(home, name), roots, build, overlay)
            return list(_in_parallel(lambda unit: _compile(unit, shadow, home), some, progress))

        results = run("after", units, texts) if units else []
        failing = [unit for unit, result in zip(units, results, strict=True) if not result.passed]
        if failing:
            before = run("before", failing, dict(_with_new_includes(plans)))
            baseline = dict(zip((r for r in results if not r.passed), before, strict=True))
    words = _changed_words(plans)
    old_failures = [
        after for after, before in baseline.items() if _is_unrelated(after, before, words)
    ]
    reads = {path for result in results for path in (result.path, *result.reads)}
    return Verification(
        len(results),
        tuple(result for result in baseline if result not in old_failures),
        tuple(old_failures),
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
    """The old text, but for its includes: a missing header would hide every later error."""
    for plan in plans:
        if all(file.path == file.new_path for file in plan.files):
            changes = [c for c in plan.changes if c.rule.endswith(("-include", "-source"))]
            for file in plan.files:
                edits = (
                    edit for change in changes for edit in change.edits if edit.path == file.path
                )
                yield _absolute(plan, file.path), apply_edits(file.old, merge_edits(edits))


def _touched(plan: Plan) -> set[str]:
    """The changed files, and those that include them."""
    if not plan.files:
        return set()
    graph = IncludeGraph(DiskTree(Project(plan.root, plan.repository, ("",)), Options(), ()))
    return {_absolute(plan, path) for path in graph.users(file.path for file in plan.files)}


def _is_touched(unit: Unit, touched: set[str], build: str) -> bool:
    if not touched.isdisjoint([unit.path, *unit.forced_includes]):
        return True
    # The project's own listing does not hold what the build generates.
    for path in (unit.path, *unit.forced_includes):
        if relative(path, build) is not None and os.path.isfile(path):
            with open(path, errors="replace") as file:
                names = re.findall(r'#\s*include\s*[<"](?:.*[/\\])?([^>"]+)', file.read())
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


def _is_unrelated(after: UnitResult, before: UnitResult, words: set[str]) -> bool:
    known = {match.groups() for match in _ERROR.finditer(before.output)}
    errors = [match.groups() for match in _ERROR.finditer(after.output)]
    return bool(errors) and all(
        (path, message) in known
        and not re.search(r"(?i)nvtx|nvtoolsext|TVM_\w*DLL", message)
        and words.isdisjoint(re.findall(r"[\w/]+\.\w+|\w+", message))
        for path, message in errors
    )
