"""Keeps the rules' documentation in step: `python -m tests.rule_docs`.

Each rule's docstring ends with its `example` case, and docs/rules.md is made of the docstrings.
"""

import shlex
from itertools import groupby
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from textwrap import fill, indent

from codemods.rules import FAMILIES, all_rules
from tests.helpers import ROOT, TESTDATA, case_options, migrate

REFERENCE = ROOT / "docs" / "rules.md"
HEADING = "\nExample"


def example_of(rule):
    """The changed lines and the findings that the command prints for the rule's example."""
    case = TESTDATA / rule.name / "example"
    options = case_options(case)
    with TemporaryDirectory() as folder:
        outcome = migrate(copytree(case / "before", Path(folder, "tree")), "--dry-run", *options)
    lines = []
    for patch in outcome.out.decode().split("diff --git a/")[1:]:
        header, *body = patch.splitlines()
        old, new = header.split(" b/")
        if "+++ /dev/null" in body:
            lines.append(f"{old} is deleted")
            continue
        lines.append(f"{old}:" if old == new else f"{old} moves to {new}:")
        lines += [x.rstrip() for x in body if x[:1] in "+-" and x[:4] not in ("--- ", "+++ ")]
    lines += [fill(finding, 92, subsequent_indent="  ") for finding in outcome.findings]
    flags = f", with `{shlex.join(options)}`" if options else ""
    return f"{HEADING}{flags}:\n\n" + indent("\n".join(lines), "    ")


def documentation_of(rule):
    return rule.documentation.partition(HEADING)[0] + example_of(rule)


def reference():
    parts = [
        "# Rules",
        "`--select` and `--ignore` take the name of a rule or of a family. `--explain RULE` prints a\n"
        "rule's section. This page is made from the rules' docstrings by `python -m tests.rule_docs`.",
    ]
    for family, rules in groupby(all_rules(), lambda rule: rule.family):
        parts.append(
            f"## The `{family}` family ({'on by default' if FAMILIES[family] else 'opt-in'})"
        )
        parts += [f"### {rule.name}\n\n{documentation_of(rule)}" for rule in rules]
    return "\n\n".join(parts) + "\n"


def main():
    for rule in all_rules():
        path, text = Path(rule.load().__file__), documentation_of(rule)
        code = path.read_text().split('"""', 2)[2]
        prefix = "r" if "\\" in text else ""
        path.write_text(f'{prefix}"""{text}\n"""{code}')
    REFERENCE.write_text(reference())


if __name__ == "__main__":
    main()
