"""The search finds the same files, however git is set up and whichever process asks."""

import pytest

from codemods.engine.project import Project
from codemods.engine.search import Search
from codemods.engine.tree import DiskTree
from codemods.model.options import Options
from tests.helpers import OLD_INCLUDE, commit, git, migrate, write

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
