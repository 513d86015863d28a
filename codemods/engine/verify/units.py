"""Proves a plan with the user's own compiler, one translation unit at a time."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from codemods.engine.parallel import Progress, cores
from codemods.model.change import apply_edits, merge_edits
from codemods.model.errors import MigrationError
from codemods.model.plan import Plan
from codemods.model.regex import Regex, regex

from .command import checking_command
from .database import Unit, find_database, read_units
from .selection import Selection, absolute, upstream_stems
from .shadow import Shadow

_ERROR = regex(r"(?m)^(.*?)(?:[:(]\d+\)?)*:? (?:fatal |catastrophic )?error(?: #[\w-]+)?: (.*)$")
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
    has_proof: bool  # whether a unit that compiles reads a changed file, or nothing changes

    @property
    def passed(self) -> bool:
        return self.has_proof and not self.failed


def verify_plans(plans: Sequence[Plan], build_dir: str, progress: Progress | None) -> Verification:
    database = find_database(build_dir)
    build, roots = os.path.dirname(database), [plan.root for plan in plans]
    texts, words = dict(_migrated(plans)), _changed_words(plans)
    listed = read_units(database)
    selection = Selection(plans, listed)
    units = [unit for unit in listed if texts.get(unit.path, b"") is not None and unit in selection]
    with tempfile.TemporaryDirectory(prefix="nvtx-migrate-") as temporary:
        home = os.path.realpath(temporary)

        def run(name: str, some: list[Unit], overlay: _Texts) -> dict[Unit, UnitResult]:
            if not some:
                return {}
            folders = {unit.directory for unit in some}
            place = os.path.join(home, name)
            shadow = Shadow(place, roots, build, overlay, selection.concerned, folders)
            done = _in_parallel(lambda unit: _compile(unit, shadow, home), some, progress)
            return dict(zip(some, done, strict=True))

        after = run("after", units, texts)
        before = run("before", [unit for unit in units if not after[unit].passed], {})
        # Where the old header is gone already, its absence hides every later error.
        hidden = [unit for unit, result in before.items() if _lacks_header(result, words)]
        before |= run("includes", hidden, dict(_with_new_includes(plans)))
    subject = _subject(plans)
    old_failures = {u for u in before if _is_unrelated(after[u], before[u], words, subject)}
    reads = {path for result in after.values() for path in result.reads}
    proved = {path for result in after.values() if result.passed for path in result.reads}
    return Verification(
        len(units),
        tuple(after[unit] for unit in before if unit not in old_failures),
        tuple(after[unit] for unit in before if unit in old_failures),
        tuple(path for path, text in texts.items() if text is not None and path not in reads),
        not texts or not proved.isdisjoint(texts),
    )


def _migrated(plans: Sequence[Plan]) -> Iterator[tuple[str, bytes | None]]:
    for plan in plans:
        for file in plan.files:
            yield absolute(plan, file.path), None
            if file.new_path:
                yield absolute(plan, file.new_path), file.new


def _with_new_includes(plans: Sequence[Plan]) -> Iterator[tuple[str, bytes | None]]:
    """The old text, but for its includes."""
    for plan in plans:
        if all(file.path == file.new_path for file in plan.files):
            changes = [c for c in plan.changes if c.rule.endswith(("-include", "-source"))]
            for file in plan.files:
                edits = (
                    edit for change in changes for edit in change.edits if edit.path == file.path
                )
                yield absolute(plan, file.path), apply_edits(file.old, merge_edits(edits))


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
    folder = shadow.counterpart(unit.directory)
    # The errors are read here, so they must be in English.
    environment = {**os.environ, "LC_ALL": "C", "PWD": folder}
    try:
        process = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise MigrationError(f"cannot run the compiler {command[0]}: {error.strerror}") from error
    reads = [unit.path]
    if os.path.exists(listing := os.path.join(scratch, "unit.d")):
        with open(listing, errors="surrogateescape") as file:
            words = re.findall(r"(?:\\[ #]|\S)+", file.read().replace("$$", "$"))
        reads += [unit.locate(shadow.original(re.sub(r"\\([ #])", r"\1", w))) for w in words]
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


def _subject(plans: Sequence[Plan]) -> Regex:
    """Finds NVTX or a followed upstream in an error, which then concerns the migration."""
    stems = {re.escape(stem) for plan in plans for stem in upstream_stems(plan)}
    return re.compile("|".join([r"(?i:nvtx|nvtoolsext|TVM_\w*DLL)", *(rf"\b{s}\b" for s in stems)]))


def _is_unrelated(after: UnitResult, before: UnitResult, words: set[str], subject: Regex) -> bool:
    known = {match.groups() for match in _ERROR.finditer(before.output)}
    errors = [match.groups() for match in _ERROR.finditer(after.output)]
    return bool(errors) and all(
        (path, message) in known
        and not subject.search(message)
        and words.isdisjoint(re.findall(r"[\w/]+\.\w+|\w+", message))
        for path, message in errors
    )
