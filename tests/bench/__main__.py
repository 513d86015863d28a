"""The benchmark: `python -m tests.bench --help`. It needs the `bench` extra, on Linux or macOS."""

import shlex
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.bench import trees
from tests.bench.measure import medians, program
from tests.helpers import git, run, write

HERE = Path(__file__).parent
TOOL = program("nvtx-migrate")
API = "from codemods import api; api.diff(api.plan('.', api.Settings(select={})))"
# For each file of ast-grep rules: our flags for the same job, and what to search for first.
JOBS = {
    "migrate": ([], ["-i", "-e", "nvtx"]),
    "instrument": (["--select", "launch-checks,ranges"], ["-F", "-e", "<<<"]),
}


def track(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", "--all", "--force")


@click.group()
def bench():
    """Print timings as Markdown tables. A checkout is only read."""


@bench.command()
@click.argument("checkout", required=False, type=click.Path(exists=True, file_okay=False))
@click.option("--copies", default=1, help="Put this many copies in one repository.")
@click.option("--job", type=click.Choice(list(JOBS)), default="migrate")
@click.option("--runs", default=9)
def peers(checkout, copies, job, runs):
    """Beside ast-grep and git grep, on CHECKOUT or on a generated tree."""
    flags, search = JOBS[job]
    scan = [program("ast-grep"), "scan", "-c", f"{HERE}/sgconfig.yml", "-r", f"{HERE}/{job}.yml"]
    grep = ["git", "grep", "-l", "-z", *search]
    commands = {
        "nvtx-migrate --dry-run": [TOOL, "--dry-run", *flags],
        "the API": [sys.executable, "-c", API.format(flags[1].split(",") if flags else None)],
        "ast-grep scan": scan,
        "git grep, then ast-grep": [
            "sh",
            "-c",
            f"{shlex.join(grep)} | xargs -0 {shlex.join(scan)}",
        ],
        "git grep": grep,
        "the hook on a clean file": [TOOL, *flags, "clean.cc"],
        "import click": [sys.executable, "-c", "import click"],
    }
    with TemporaryDirectory() as folder:
        for copy in range(copies):
            root = Path(folder, f"copy{copy}" if copies > 1 else "")
            if checkout:
                ignore = shutil.ignore_patterns(".git")
                shutil.copytree(checkout, root, symlinks=True, ignore=ignore, dirs_exist_ok=True)
            else:
                write(root, trees.mostly_clean())
        track(write(folder, {"clean.cc": trees.FILLER.format(n=1)}))
        timings = medians(commands, folder, runs)
    click.echo("| Command | ms | MB |\n| --- | --- | --- |")
    for name, timing in timings.items():
        click.echo(f"| {name} | {timing.seconds * 1000:,.0f} | {timing.megabytes:.0f} |")


@bench.command()
@click.argument("checkouts", nargs=-1, type=click.Path(exists=True, file_okay=False))
@click.option("--runs", default=5)
def overhead(checkouts, runs):
    """A default dry run on each git checkout, against three start-ups and four searches."""
    commands = {
        "tool": [TOOL, "--dry-run"],
        "click": [sys.executable, "-c", "import click"],
        "libcst": [sys.executable, "-c", "import click, libcst"],
        "grep": ["git", "grep", "-l", "nvToolsExt"],
    }
    click.echo(
        "| Checkout | Dry run, ms | git grep, ms | Goal, ms | Ratio |\n" + "| --- " * 5 + "|"
    )
    for checkout in checkouts:
        ms = {name: each.seconds * 1000 for name, each in medians(commands, checkout, runs).items()}
        imports = run(TOOL, "--dry-run", cwd=checkout, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        goal = 3 * ms["click"] + 4 * ms["grep"]
        goal += ms["libcst"] - ms["click"] if " libcst\n" in imports else 0
        click.echo(
            f"| {Path(checkout).name} | {ms['tool']:,.0f} | {ms['grep']:,.0f} | {goal:,.0f} "
            f"| {ms['tool'] / goal:.2f} |"
        )


@bench.command()
@click.option("--family", "families", multiple=True, type=click.Choice(list(trees.SAMPLES)))
@click.option("--shape", "shapes", multiple=True, type=click.Choice(list(trees.SHAPES)))
@click.option("--no-git", is_flag=True, help="Leave the trees plain folders.")
@click.option("--runs", default=1)
def scaling(families, shapes, no_git, runs):
    """Each family on generated trees, and on ten times as much."""
    click.echo("| Family | Shape | 1x, s | 10x, s | Ratio | 10x, MB |\n" + "| --- " * 6 + "|")
    for family in families or trees.SAMPLES:
        for shape in shapes or trees.SHAPES:
            timings = []
            for scale in (1, 10):
                with TemporaryDirectory() as folder:
                    # A child's peak memory counts its parent's, so this process stays small.
                    with ProcessPoolExecutor(1) as apart:
                        apart.submit(trees.write_tree, folder, shape, family, scale).result()
                    if not no_git:
                        track(folder)
                    command = [TOOL, "--dry-run", "--select", family]
                    timings += medians({family: command}, folder, runs).values()
            small, large = timings
            click.echo(
                f"| {family} | {shape} | {small.seconds:.2f} | {large.seconds:.2f} "
                f"| {large.seconds / small.seconds:.1f} | {large.megabytes:.0f} |"
            )


if __name__ == "__main__":
    bench()
