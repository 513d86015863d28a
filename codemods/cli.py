"""The command: options in, output and exit status out."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple
lazy from glob import glob

import click

from codemods import __version__, api
from codemods.report import text
from codemods.report.progress import ProgressBar
from codemods.rules import FAMILIES, all_rules, rules_named
from codemods.settings import CHOICES


class _Failure(click.ClickException):
    exit_code = 2


class _Command(click.Command):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would expand every argument, and so turn an exclude into paths.
        return super().main(*arguments, **{**options, "windows_expand_args": False})


class _Run(NamedTuple):
    """The flags that say what to do with the plans."""

    dry_run: bool
    check: bool
    verbose: bool
    output_format: str
    verify: str | None
    verify_with: str | None


def _split(_: click.Context, option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    if values and not names and option.name == "select":  # --check would pass and check nothing.
        raise click.BadParameter("name at least one rule")
    return names if values else None


def _list_option[F: Callable[..., Any]](
    name: str, metavar: str, description: str
) -> Callable[[F], F]:
    return click.option(name, multiple=True, callback=_split, metavar=metavar, help=description)


@click.command(cls=_Command, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Write nothing, and print a patch.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if anything is left to do.")
@click.option("--verbose", "-v", is_flag=True, help="Also list the harmless mentions, and why.")
@_list_option("--select", "RULES", "Run only these rules or families, comma-separated.")
@_list_option("--ignore", "RULES", "Skip these rules or families.")
@_list_option("--exclude", "GLOBS", "Never write these paths, given as in .gitignore.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "sarif", "github"]),
    default="text",
    help="What to print on stdout.",
)
@click.option("--verify", metavar="BUILD_DIR", help="Compile the migrated text before writing it.")
@click.option(
    "--verify-with", metavar="COMMAND", help="Run this build in a migrated copy before writing."
)
@click.option("--clang-format", is_flag=True, help="Format the changed lines of C++.")
@click.option(
    "--qualify",
    type=click.Choice(CHOICES["qualify"]),
    help="Qualify each use of a moved name (inline), or add a using-declaration.",
)
@click.option(
    "--nvtx3-include",
    type=click.Choice(CHOICES["nvtx3-include"]),
    help="Include NVTX3 (direct), or fall back to the legacy header (probe).",
)
@click.option("--launch-check", metavar="TEMPLATE", help="The check to add after a launch.")
@click.option("--range-template", metavar="TEMPLATE", help="The range to open in a function.")
@click.option("--range-functions", metavar="REGEX", help="Pick functions by qualified name.")
@click.option("--moves", multiple=True, metavar="FILE", help="Follow the moves in this file.")
@click.option(
    "--upstream", multiple=True, metavar="PATH", help="Learn moves from this git repository."
)
@click.option(
    "--follow", multiple=True, metavar="OLD..NEW", help="The upstream's commits to learn from."
)
@click.option("--print-moves", is_flag=True, help="Print the moves in the config format, and stop.")
@click.option("--list-rules", is_flag=True, help="List the rules, and stop.")
@click.option("--explain", metavar="RULE", help="Describe a rule or a family, and stop.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(
    paths: Sequence[str], print_moves: bool, list_rules: bool, explain: str | None, **flags: Any
) -> None:
    """Bring the NVTX profiling code in PATHS (by default, this folder) up to date.

    Exit status: 0 done, 1 something is left to do, 2 error.
    """
    run = _Run(*(flags.pop(name) for name in _Run._fields))
    paths, settings, status = _expanded(paths) or ["."], api.Settings(**flags), 0
    try:
        if list_rules:
            _print(_rule_list().encode())
        elif explain is not None:
            pages = [f"{rule.name}\n\n{rule.documentation}\n" for rule in rules_named([explain])]
            _print("\n".join(pages).encode())
        elif print_moves:
            _print(api.describe_moves(paths, settings).encode())
        else:
            status = _migrate(paths, settings, run)
    except (api.MigrationError, OSError) as error:
        raise _Failure(text.log_line(str(error))) from error
    except KeyboardInterrupt as error:
        raise _Failure("interrupted; no file is half migrated") from error
    sys.exit(status)


def _rule_list() -> str:
    width = max(len(rule.name) for rule in all_rules()) + 2
    return "".join(
        f"{rule.name:<{width}}{rule.family:<15}{'on' if FAMILIES[rule.family] else 'opt-in':<8}"
        f"{rule.summary}\n"
        for rule in all_rules()
    )


def _expanded(paths: Sequence[str]) -> Sequence[str]:
    """Windows shells leave the wildcards in paths to the program."""
    if os.name != "nt":
        return paths
    return [
        match
        for path in map(os.path.expanduser, paths)
        for match in ([] if os.path.lexists(path) else glob(path, recursive=True)) or [path]
    ]


def _migrate(paths: Sequence[str], settings: api.Settings, run: _Run) -> int:
    writes = not (run.dry_run or run.check)
    if writes and (count := api.recover(paths)):
        _tell([f"finished an interrupted write of {text.counted(count, 'file')}"])
    progress = ProgressBar() if sys.stderr.isatty() else None
    try:
        plans = api.plan(paths, settings, progress)
        is_proved, proof = _prove(plans, run, progress)
    finally:
        if progress:
            progress.clear()  # An error would otherwise start in the middle of its line.
    if writes := writes and is_proved:
        api.apply(plans)
    _report(plans, run, writes, proof)
    has_findings = any(plan.findings for plan in plans)
    if run.check:
        return int(not is_proved or has_findings or any(plan.files for plan in plans))
    return int(not is_proved or (has_findings and not run.dry_run))


def _prove(
    plans: Sequence[api.Plan], run: _Run, progress: ProgressBar | None
) -> tuple[bool, list[str]]:
    """Whether the proofs that were asked for passed, and the lines that say so."""
    passed, lines = True, []
    if run.verify is not None:
        compiled = api.verify(plans, run.verify, progress)
        passed, lines = compiled.passed, text.verification_lines(compiled)
    if run.verify_with is not None and passed:
        built = api.verify_with(plans, run.verify_with, lambda line: _tell([f"  {line}"]))
        passed, lines = built.passed, [*lines, *text.build_lines(built)]
    return passed, lines


def _report(plans: Sequence[api.Plan], run: _Run, is_written: bool, proof: list[str]) -> None:
    if run.output_format != "text":
        render = import_module(f"codemods.report.{run.output_format}").render
        _print(render(plans, is_written).encode())
    elif run.dry_run:
        _print(api.diff(plans), is_patch=True)
    lines = text.harmless_lines(plans) if run.verbose else []
    if run.output_format == "text":
        lines += text.written_lines(plans) if is_written else []
        lines += text.finding_lines(plans, with_changes=run.check and not run.dry_run)
    notes = [note for plan in plans for note in plan.notes]
    if run.check and os.environ.get("PRE_COMMIT") and any(plan.files for plan in plans):
        notes.append("the hook with the id nvtx-migrate makes these changes")
    _tell([*lines, *proof, *(f"note: {note}" for note in notes), text.summary(plans, is_written)])


def _print(data: bytes, is_patch: bool = False) -> None:
    if is_patch and sys.stdout.isatty():
        coloured = text.coloured(data)  # This also makes control characters harmless.
        _send(click.unstyle(coloured) if os.environ.get("NO_COLOR") else coloured, err=False)
    else:
        _send(data, err=False)


def _tell(lines: Sequence[str]) -> None:
    _send("".join(text.log_line(line) + "\n" for line in lines), err=True)


def _send(message: str | bytes, err: bool) -> None:
    try:
        click.echo(message, nl=False, err=err)
    except BrokenPipeError:  # The reader has seen enough, which changes nothing about the run.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
