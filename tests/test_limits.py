"""Past a limit, the file gets a finding that states it, and the rest of the run goes on."""

import os

import pytest

from codemods.model import limits
from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, migrate, write

INCLUDE = "#include <nvToolsExt.h>\n"
LINK = "target_link_libraries(app nvToolsExt)\n"
SETUP = 'Extension("app", libraries=["nvToolsExt"])\n'
# A file, its limit, and its text at a given depth.
NESTED = {
    "#if": ("a.cu", limits.MAX_NESTING, lambda n: "#if A\n" * n + INCLUDE + "#endif\n" * n),
    "braces": ("a.cu", limits.MAX_NESTING, lambda n: 'extern "C" {\n' * n + INCLUDE + "}\n" * n),
    "cmake-if": ("a.cmake", limits.MAX_NESTING, lambda n: "if(A)\n" * n + LINK + "endif()\n" * n),
    "cmake-parentheses": ("a.cmake", limits.MAX_NESTING, lambda n: LINK + "f" + "(" * n + ")" * n),
    "make": (
        "Makefile",
        limits.MAX_NESTING,
        lambda n: "ifdef A\n" * n + "LIBS = -lnvToolsExt\n" + "endif\n" * n,
    ),
    "python": ("setup.py", limits.MAX_PYTHON_NESTING, lambda n: SETUP + "[" * n + "]" * n),
}


def assert_refused(folder, name, limit):
    before = (folder / name).read_bytes()
    write(folder, {"other.cc": OLD_INCLUDE})

    outcome = migrate(folder)

    assert outcome.status == 1
    assert [f.partition(":")[0] for f in outcome.findings if f"limit of {limit}" in f] == [name]
    assert (folder / name).read_bytes() == before
    assert (folder / "other.cc").read_text() == NEW_INCLUDE


@pytest.mark.parametrize("kind", NESTED)
def test_nesting_at_the_limit_is_migrated(kind, tmp_path):
    name, limit, text = NESTED[kind]
    write(tmp_path, {name: text(limit)})

    outcome = migrate(tmp_path)

    assert (outcome.status, outcome.findings) == (0, [])
    assert (tmp_path / name).read_text() != text(limit)


@pytest.mark.parametrize("kind", NESTED)
def test_nesting_past_the_limit(kind, tmp_path):
    name, limit, text = NESTED[kind]
    assert_refused(write(tmp_path, {name: text(limit + 1)}), name, f"{limit} levels")


def test_file_size(tmp_path):
    write(tmp_path, {"a.cu": INCLUDE + "//\n" * 4000})
    os.truncate(tmp_path / "a.cu", limits.MAX_FILE_BYTES + 1)
    assert_refused(tmp_path, "a.cu", f"{limits.MAX_FILE_BYTES >> 20} MB")


def test_python_file_size(tmp_path):
    write(tmp_path, {"setup.py": (SETUP + "#" * limits.MAX_PYTHON_BYTES).encode()})
    assert_refused(tmp_path, "setup.py", f"{limits.MAX_PYTHON_BYTES >> 20} MB")


def test_python_expression_that_would_overflow_the_parser(tmp_path):
    write(tmp_path, {"setup.py": SETUP + "x = 1" + " + 1" * 50_000})
    assert_refused(tmp_path, "setup.py", "2000 levels")
