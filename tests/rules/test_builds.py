"""Runs the cases in testdata/builds/*.toml.

A case has `files`, and a `run` command that builds and runs them. It may have a `setup` command,
`flags` for nvtx-migrate, a `base` whose files are added, and `on_13`, the ranges on CUDA 13 where they
differ. Its `want` is "mended", "reported", "untouched", or "safe", which accepts a finding too. A
file's table `defaults` applies to all its cases. Commands find testdata/support in `$SUPPORT`.
"""

import tomllib

import pytest

from tests.builds import judge
from tests.helpers import TESTDATA
from tests.toolkits import needs

CASES = {
    f"{file.stem}/{name}": cases.get("defaults", {}) | case
    for file in sorted(TESTDATA.glob("builds/*.toml"))
    for cases in [tomllib.loads(file.read_text())]
    for name, case in cases.items()
    if name != "defaults"
}


@needs("gfortran")
@needs("autoconf")
@needs("pkg-config")
@pytest.mark.parametrize("name", CASES)
def test_it_builds_and_emits_the_same_ranges(name, tmp_path, real_toolkits):
    verdict = judge(CASES[name], tmp_path, real_toolkits)
    assert CASES[name].get("want", "mended") in (verdict, "safe")
