"""Keeps the rules' documentation in step: `python -m tests.rule_docs`.

Each rule's docstring ends with its `example` case, and docs/rules.md is made of the docstrings.
"""

import ast
import re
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
    """The patch and the findings that the command prints for the rule's example."""
    case = TESTDATA / rule.name / "example"
    options = case_options(case)
    with TemporaryDirectory() as folder:
        outcome = migrate(copytree(case / "before", Path(folder, "tree")), "--dry-run", *options)
    patches = re.split(r"(?m)^diff --git a/", outcome.out.decode())[1:]
    lines = [line for patch in patches for line in _file_lines(patch)]
    for finding in outcome.findings:
        lines += _finding_lines(finding, case / "before")
    flags = f", with `{shlex.join(options)}`" if options else ""
    # Python expands the tabs in a docstring, so there are none to start with.
    text = "\n".join(line.expandtabs(4).rstrip() for line in lines)
    return f"{HEADING}{flags}:\n\n" + indent(text, "    ")


def _file_lines(patch):
    """The hunks keep their context, without which an added line would make no sense."""
    header, *hunks = re.split(r"(?m)^@@.*\n", patch)
    old, new = header.splitlines()[0].split(" b/")
    if "deleted file mode" in header:
        return [f"{old} is deleted"]
    title = f"{old} is created:" if "new file mode" in header else f"{old}:"
    bodies = (re.sub(r"\A(?: \n)+|(?m:^\\.*\n)", "", hunk).rstrip() for hunk in hunks)
    return [
        title if old == new else f"{old} moves to {new}:",
        *"\n ...\n".join(bodies).splitlines(),
    ]


def _finding_lines(finding, tree):
    """A finding is followed by the line that it is about."""
    path, number = re.match(r"(.+?):(\d+):", finding).groups()
    lines = (tree / path).read_text().splitlines() if (tree / path).is_file() else []
    quoted = [f"  | {line.strip()}" for line in lines[int(number) - 1 :][:1]]
    return [fill(finding, 92, subsequent_indent="  "), *quoted]


def with_docstring(code, text):
    """The module's code, with this docstring in place of its own."""
    rest = code.splitlines(keepends=True)[ast.parse(code).body[0].end_lineno :]
    prefix = "r" if "\\" in text else ""
    if '"""' in text:
        prefix, text = "", text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return f'{prefix}"""{text}\n"""\n{"".join(rest)}'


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
        path = Path(rule.load().__file__)
        path.write_text(with_docstring(path.read_text(), documentation_of(rule)))
    REFERENCE.write_text(reference())


if __name__ == "__main__":
    main()
