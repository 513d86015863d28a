"""Findings, proofs and the summary, for a person."""

import os
import re
from collections.abc import Sequence

import click

from codemods.engine.project import shown
from codemods.model.change import Change, Finding, Place
from codemods.model.plan import FileChange, Plan
lazy from codemods.engine.verify.build import BuildVerification
lazy from codemods.engine.verify.units import Verification

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def printable(text: str) -> str:
    """A file's name or content must not break a line or steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def log_line(text: str) -> str:
    """A line for stderr. CI runners would take `::` at its start, or `##[` in it, for a command."""
    text = printable(text)
    if "##" in text or text.lstrip().startswith("::"):
        return re.sub(r"^\s*:(?=:)|#(?=#(?:vso)?\[)", r"\g<0>\\", text)
    return text


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def finding_lines(plans: Sequence[Plan], with_changes: bool) -> list[str]:
    lines = []
    for plan in plans:
        items: list[Change | Finding] = [*plan.findings, *(plan.changes if with_changes else ())]
        for item in sorted(items, key=lambda item: item.place):
            line = f"{_where(plan, item.place)}: {item.rule}: {item.message}"
            if isinstance(item, Change):
                lines.append(f"{line} (nvtx-migrate can do this)")
            else:
                lines += [line, *(held_line(_where(plan, c.place), c) for c in item.held_back)]
    return lines


def held_line(where: str, change: Change) -> str:
    """The line for a held-back change, beneath the finding that is its cause."""
    return f"  {where}: {change.rule}: held back: {change.message}"


def written_lines(plans: Sequence[Plan]) -> list[str]:
    """The files that were written, under each rule that changed them."""
    by_rule: dict[str, set[str]] = {}
    for plan in plans:
        files = {file.path: _file_line(plan, file) for file in plan.files}
        for change in plan.changes:
            for path in change.paths & files.keys():
                by_rule.setdefault(change.rule, set()).add(files[path])
    return [
        line
        for rule, listed in sorted(by_rule.items())
        for line in (f"{rule} changed {counted(len(listed), 'file')}:", *sorted(listed))
    ]


def _file_line(plan: Plan, file: FileChange) -> str:
    line = f"  {_name(plan, file.path)}"
    if not file.new_path:
        return f"{line} (deleted)"
    if file.new_path != file.path:
        return f"{line} (moved to {_name(plan, file.new_path)})"
    return f"{line} (new)" if file.is_new else line


def harmless_lines(plans: Sequence[Plan]) -> list[str]:
    return [
        f"{_where(plan, place)}: harmless: {reason}"
        for plan in plans
        for place, reason in plan.harmless
    ]


def _where(plan: Plan, place: Place) -> str:
    return f"{_name(plan, place.path)}:{place.line}:{place.column}"


def _name(plan: Plan, path: str) -> str:
    """A name that would start a CI command gets a `./`, and so is still a path that opens."""
    name = shown(os.path.join(plan.root, path))
    return f"./{name}" if name.lstrip().startswith("::") else name


def coverage_totals(plans: Sequence[Plan]) -> dict[str, tuple[int, int]]:
    totals: dict[str, tuple[int, int]] = {}
    for coverage in (each for plan in plans for each in plan.coverage):
        done, total = totals.get(coverage.label, (0, 0))
        totals[coverage.label] = done + coverage.done, total + coverage.total
    return dict(sorted(totals.items(), reverse=True))  # Launches come before functions.


def summary(plans: Sequence[Plan], is_written: bool) -> str:
    files = counted(sum(len(plan.files) for plan in plans), "file")
    findings = counted(sum(len(plan.findings) for plan in plans), "finding")
    line = f"{files} {'changed' if is_written else 'would change'}, {findings}"
    totals = {} if is_written else coverage_totals(plans)
    coverage = "; ".join(f"{done} of {total} {label}" for label, (done, total) in totals.items())
    return f"{line}; before the patch, {coverage}" if coverage else line


def verification_lines(verification: Verification) -> list[str]:
    lines = []
    for unit in verification.failed:
        lines.append(f"verify: {shown(unit.path)} fails to compile after the migration:")
        lines += ["  " + line for line in unit.output.splitlines()]
    for unit in verification.failed_before:
        reason = "failed before too, for a reason unrelated to the migration"
        lines.append(f"verify: {shown(unit.path)} {reason}:")
        lines += ["  " + line for line in unit.errors]
    lines += [f"verify: no unit covers {shown(path)}" for path in verification.uncovered]
    tally, earlier = f"{counted(verification.checked, 'unit')} checked", verification.failed_before
    if earlier:
        tally += f", of which {len(earlier)} failed before too"
    return [*lines, f"verify: {tally}; {_verdict(verification)}"]


def _verdict(verification: Verification) -> str:
    if verification.failed:
        return "failed, so nothing was written"
    if not verification.has_proof:
        remedy = "--verify-with runs the whole build"
        return f"nothing was proved, so nothing was written ({remedy})"
    has_compiled = verification.checked > len(verification.failed_before)
    return "passed" if has_compiled else "there is no change to prove"


def build_lines(verification: BuildVerification) -> list[str]:
    lines = []
    for build in verification.builds:
        where = f" in {shown(build.root)}" if len(verification.builds) > 1 else ""
        verdict = f"the command passed{where}"
        if build.status:
            earlier = "failed before too" if build.failed_before else "passed before the migration"
            verdict = f"the command failed{where} with status {build.status}, and {earlier}"
        lines.append(f"verify-with: {verdict}" + "; nothing was written" * bool(build.status))
    return lines


def coloured(patch: bytes) -> str:
    lines = []
    for line in re.split(r"\r?\n", patch.decode("utf-8", "replace"))[:-1]:
        is_heading = line[:1].isalpha() or line.startswith(("--- ", "+++ "))
        colour = None if is_heading else _COLOURS.get(line[:1])
        lines.append(click.style(printable(line), fg=colour, bold=is_heading) + "\n")
    return "".join(lines)
