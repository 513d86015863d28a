"""The search finds the same files, however git is set up and whichever process asks."""

import string
import sys
from itertools import islice

import pytest

from codemods.engine.git import Git
from codemods.engine.project import Project
from codemods.engine.search import Search
from codemods.engine.tree import DiskTree
from codemods.model.languages import CMAKE
from codemods.model.options import Options
from tests.helpers import OLD_INCLUDE, ROOT, commit, git, migrate, run, write

NAMES = ["a.py", "deep/er/b.py", "a.cc", "deep/B.PY", "notes.md", "odd name"]


@pytest.fixture(params=["tracked", "untracked", "many untracked", "no git"])
def search(request, tmp_path):
    write(tmp_path, {"README": ""})
    if "untracked" in request.param:
        commit(tmp_path)
    write(tmp_path, dict.fromkeys(NAMES, "NVTX\n"))
    if request.param == "many untracked":
        write(tmp_path, {f"{n}.{suffix}": "" for n in range(300) for suffix in ("cc", "py")})
    if request.param == "tracked":
        commit(tmp_path)
    root = str(tmp_path)
    return lambda: Search(Project(root, None if request.param == "no git" else root, ("",)))


@pytest.mark.parametrize("kind", ["UNUSED", "LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_each_file_is_found(search, kind, monkeypatch):
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    assert search().start(["nvtx"])() == sorted(NAMES)


def test_a_sparse_checkout_is_read_from_the_index(tmp_path):
    commit(write(tmp_path, {"near/a.cc": "", "far/b.cc": "nvtx\n"}))
    git(tmp_path, "sparse-checkout", "set", "near")
    (found,) = tree_of(tmp_path).find(["nvtx"])
    assert (found.path, found.text) == ("far/b.cc", "nvtx\n")
    assert "sparse" in found.read_only


def test_submodules_are_searched_only_on_request_and_are_read_only(tmp_path):
    commit(write(tmp_path / "third", {"b.h": "nvtx\n"}))
    commit(write(tmp_path, {"a.cc": "nvtx\n"}))
    tree = tree_of(tmp_path)
    assert [source.path for source in tree.find(["nvtx"])] == ["a.cc"]
    found = tree.with_submodules.find(["nvtx"])
    assert [(s.path, bool(s.read_only)) for s in found] == [("a.cc", False), ("third/b.h", True)]


def tree_of(folder):
    return DiskTree(Project(str(folder), str(folder), ("",)), Options(), ["nvtx"])


def test_a_header_without_a_suffix_passes_an_include_on(tmp_path):
    files = {
        "range.h": OLD_INCLUDE,
        "Core": '#include "range.h"\n',
        "api.cc": '#include "Core"\nTVM_DLL void Run();\n',
    }
    assert migrate(write(tmp_path, files)).status == 0
    assert "tvm/runtime/base.h" in (tmp_path / "api.cc").read_text()


def test_directives_come_from_every_kind_of_file(tmp_path):
    line = '#include "a.h"\n'
    saved = {
        "plain.cc": line.encode(),
        "two\nlines.cc": b"int a;\r" + line.encode()[:-1],
        "wide.cc": line.encode("utf-16"),
        "upper.CC": b"\0" + line.encode(),
        "Core": line.encode(),
    }
    for name, data in (saved | {"none.cc": b"int a;\n"}).items():
        (tmp_path / name).write_bytes(data)
    commit(tmp_path)
    for setting in ("grep.lineNumber", "grep.column", "grep.fullName"):
        git(tmp_path, "config", setting, "true")
    tree = tree_of(write(tmp_path, {"untracked.cc": line}))

    found = dict(tree.directives("#include"))

    assert {path for path, text in found.items() if line[:-1] in text} == {*saved, "untracked.cc"}
    assert found["plain.cc"] == line


def test_a_link_into_a_submodule_that_is_not_checked_out_is_not_unknown(tmp_path):
    (tmp_path / "inside.c").symlink_to("util/a.c")
    (tmp_path / "outside.c").symlink_to("../gone/a.c")
    commit(tmp_path)
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},util")
    assert tree_of(tmp_path).unread == ["outside.c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("count", [1, 3, 20])
def test_each_of_many_needles_is_found_in_each_encoding(count, encoding, tmp_path):
    needles = [f"{letter * 2}_name" for letter in string.ascii_lowercase[:count]]
    for needle in [*needles, "zz_other"]:
        (tmp_path / f"{needle[0]}.cc").write_bytes(f"int {needle.upper()};\n".encode(encoding))
    commit(tmp_path)
    found = tree_of(tmp_path).find(needles)
    assert [source.path for source in found] == [f"{needle[0]}.cc" for needle in needles]


def test_a_needle_inside_base64_is_no_hit(tmp_path):
    picture = "iVBORw0KnVtX" + "A1b+" * 60
    files = {"plot.ipynb": f'"{picture}"\n', "both.ipynb": f'"{picture}", "import nvtx"\n'}
    commit(write(tmp_path, files))
    assert [source.path for source in tree_of(tmp_path).find(["nvtx"])] == ["both.ipynb"]


@pytest.mark.parametrize("is_tracked", [True, False])
def test_a_search_of_the_cmake_files_finds_every_name_for_them(is_tracked, tmp_path):
    names = ["CMakeLists.txt", "a/CMAKELISTS.TXT", "b.cmake.in", "c/CMakeLists.txt.summit"]
    commit(write(tmp_path, {"linked.txt": "torch\n", "cmake/notes.md": "torch\n"}))
    write(tmp_path, dict.fromkeys(names, "find_package(Torch)\n"))
    (tmp_path / "link.cmake").symlink_to("linked.txt")
    if is_tracked:
        commit(tmp_path)
    found = tree_of(tmp_path).find(["torch"], [CMAKE])
    assert {source.path for source in found} == {*names, "link.cmake"}


def test_directives_come_from_more_headers_without_a_suffix_than_a_command_takes(tmp_path):
    files = {f"Header{n}": f'#include "{n}.h"\n' for n in range(250)}
    commit(write(tmp_path, files))
    assert dict(tree_of(tmp_path).directives("#include")) == files


def test_the_paths_that_arrive_early_are_in_the_result_too(tmp_path):
    # Their names overfill a pipe, so git cannot end before some of them are taken.
    names = [f"{n:0200}" for n in range(1000)]
    commit(write(tmp_path, dict.fromkeys(names, "")))
    running = Git(str(tmp_path), "ls-files", "-z")
    assert list(islice(running.early_paths(), 3)) == names[:3]
    assert running.paths() == names


def test_a_search_that_is_never_needed_leaves_no_process_behind(tmp_path):
    # The old architecture settles the closing note, so the search that was started for it is idle.
    makefile = "a: a.cu\n\tnvcc -arch=sm_60 a.cu\n"
    commit(write(tmp_path, {"a.cu": "#include <nvToolsExt.h>\n", "Makefile": makefile}))
    script = "import os; from codemods import api; print(api.plan()[0].notes); os.wait()"
    done = run(sys.executable, "-c", script, cwd=tmp_path, env={"PYTHONPATH": ROOT}, check=False)
    assert "cuda13" in done.stdout
    assert "ChildProcessError" in done.stderr
