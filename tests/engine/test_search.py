"""The search finds the same files, however git is set up and whichever process asks."""

import os
import sys

import pytest

from codemods.engine.project import Project
from codemods.engine.search import Search
from tests.helpers import OLD_INCLUDE, commit, migrate, write

PYTHON = ["a.py", "deep/er/b.py", "src.py/c.py", ".py"]
OTHERS = ["a.cc", "deep/B.PY", "src.py/c.cc", "a.py.in", "py"]


@pytest.fixture(params=["tracked", "untracked", "many untracked", "no git"])
def search(request, tmp_path):
    write(tmp_path, {"README": ""})
    if "untracked" in request.param:
        commit(tmp_path)
    write(tmp_path, dict.fromkeys([*PYTHON, *OTHERS], "NVTX\n"))
    if request.param == "many untracked":
        write(tmp_path, {f"{n}.{suffix}": "" for n in range(300) for suffix in ("cc", "py")})
    if request.param == "tracked":
        commit(tmp_path)
    root = str(tmp_path)
    return lambda: Search(Project(root, None if request.param == "no git" else root, ("",)))


@pytest.mark.parametrize("kind", ["UNUSED", "LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_each_file_is_found_in_one_turn(search, kind, monkeypatch):
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    assert search().start(["nvtx"], True)() == sorted(PYTHON)
    assert search().start(["nvtx"], False)() == sorted(OTHERS)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # pytest-xdist has threads
def test_a_worker_leaves_the_hits_to_its_parent(search):
    started = search()
    assert started.listing.files
    hits = started.start(["nvtx"], True)
    if not (worker := os.fork()):
        try:
            os._exit(hits() != sorted(PYTHON))
        finally:
            os._exit(2)
    assert os.waitpid(worker, 0)[1] == 0
    assert hits() == sorted(PYTHON)


def test_a_header_without_a_suffix_passes_an_include_on(tmp_path):
    files = {
        "range.h": OLD_INCLUDE,
        "Core": '#include "range.h"\n',
        "api.cc": '#include "Core"\nTVM_DLL void Run();\n',
    }
    assert migrate(write(tmp_path, files)).status == 0
    assert "tvm/runtime/base.h" in (tmp_path / "api.cc").read_text()
