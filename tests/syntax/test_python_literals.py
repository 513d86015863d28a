"""A few statements of a Python file give the same strings as the whole file does."""

import contextlib
import random

from codemods.model.errors import Unreadable
from codemods.model.languages import PYTHON
from codemods.model.source import Source
from codemods.syntax.python import find_literals, find_literals_at
from tests.helpers import TESTDATA, migrate, write


def test_an_excerpt_agrees_with_its_file():
    generator, compared = random.Random(1), 0
    for path in sorted(TESTDATA.glob("*/*/before/**/*.py")):
        source = Source(path.name, path.read_bytes(), PYTHON)
        with contextlib.suppress(Unreadable):
            whole = find_literals(source)
            for literal in generator.sample(whole, min(len(whole), 4)):
                found = find_literals_at(source, [literal.parts[0].start])
                assert literal in found, path
                assert set(found) <= set(whole), path
                compared += 1
    assert compared > 50


def test_only_a_statement_that_needs_a_change_has_to_be_valid(tmp_path):
    old = 'print "building"\nExtension("app", libraries=["nvToolsExt"])\n'
    broken = 'Extension("app", libraries=["nvToolsExt"] ?)\n'
    outcome = migrate(write(tmp_path, {"old/setup.py": old, "broken/setup.py": broken}))
    assert "nvToolsExt" not in (tmp_path / "old/setup.py").read_text()
    assert (tmp_path / "broken/setup.py").read_text() == broken
    assert [finding.partition(":")[0] for finding in outcome.findings] == ["broken/setup.py"]


def test_a_definition_goes_below_lazy_imports(tmp_path):
    imports = "lazy import os\nlazy from setuptools import Extension\n"
    files = {
        "setup.py": imports + 'Extension("a", [*s for s in [["a.c"]]], libraries=["nvToolsExt"])\n',
        "a.c": 'void nvtxMarkA(const char*);\nvoid f() { nvtxMarkA("a"); }\n',
    }
    assert migrate(write(tmp_path, files)).status == 0
    text = (tmp_path / "setup.py").read_text()
    assert text.startswith(imports)
    assert "nvtx3interop" in text
