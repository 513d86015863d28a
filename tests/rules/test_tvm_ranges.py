"""A project that embeds TVM emits the same ranges before and after."""

import shutil

import pytest

from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, commit, git, migrate, run, snapshot, write

MAIN = """
    #include <tvm/runtime/module.h>
    #include <tvm/runtime/nvtx.h>

    int main() {
      tvm::runtime::NVTXScopedRange range("app");
      tvm::runtime::RunModule();
    }
"""
HEAD = "cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\n"
TARGET = "add_executable(app main.cc)\ntarget_link_libraries(app PRIVATE tvm_runtime)\n"
LAYOUTS = {
    "tvm first": {
        "CMakeLists.txt": f"{HEAD}set(HOME 3rdparty/tvm)\nadd_subdirectory(${{HOME}})\n{TARGET}"
    },
    "target first": {"CMakeLists.txt": f"{HEAD}{TARGET}add_subdirectory(3rdparty/tvm)\n"},
    "in a folder": {
        "CMakeLists.txt": f"{HEAD}add_subdirectory(3rdparty)\n{TARGET}",
        "3rdparty/CMakeLists.txt": "add_subdirectory(tvm)\n",
    },
    "early return": {
        "CMakeLists.txt": f"{HEAD}{TARGET}add_subdirectory(3rdparty/tvm)\n"
        "if(NOT TESTS)\n  return()\nendif()\n"
    },
    "target in an include": {
        "CMakeLists.txt": f"{HEAD}include(cmake/Parts.cmake)\nadd_subdirectory(3rdparty/tvm)\n",
        "cmake/Parts.cmake": "add_subdirectory(part)\n",
        "part/CMakeLists.txt": "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})\n"
        + TARGET.replace("main.cc", "../main.cc"),
    },
    "in a function": {
        "CMakeLists.txt": f"{HEAD}include(cmake/Embed.cmake)\nembed()\n{TARGET}",
        "cmake/Embed.cmake": "function(embed)\n  add_subdirectory(3rdparty/tvm)\nendfunction()\n",
    },
}
RANGES = ["push app", "push module", "pop", "pop"]


@pytest.fixture
def ranges(tmp_path, record, cuda_13):
    def build_and_record(tree, is_on="ON"):
        build = tmp_path / "build"
        shutil.rmtree(build, ignore_errors=True)
        options = [f"-DUSE_NVTX={is_on}", f"-DCUDA_INCLUDE_DIRS={cuda_13}/include"]
        run("cmake", "-S", tree, "-B", build, "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", *options)
        run("cmake", "--build", build)
        return record(build / "app")

    return build_and_record


def embedding(tmp_path, old_tvm, layout):
    tree = write(tmp_path / "tree", {"main.cc": MAIN, **LAYOUTS[layout]})
    shutil.copytree(old_tvm, tree / "3rdparty/tvm")
    return tree


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ranges_survive(layout, tmp_path, old_tvm, ranges):
    tree = embedding(tmp_path, old_tvm, layout)
    assert ranges(tree) == RANGES

    assert migrate(tree).status == 0

    assert ranges(tree) == RANGES
    assert ranges(tree, is_on="OFF") == []
    assert migrate(tree, "--check").status == 0


def test_a_rename_alone_loses_the_ranges_and_a_later_run_restores_them(tmp_path, old_tvm, ranges):
    tree = embedding(tmp_path, old_tvm, "tvm first")
    migrate(tree, "--ignore", "tvm-gate")
    assert "push app" not in ranges(tree)

    assert migrate(tree).status == 0

    assert ranges(tree) == RANGES


def test_the_rename_waits_for_the_gate(tmp_path):
    tree = write(tmp_path, {"main.cc": MAIN, **LAYOUTS["tvm first"]})

    outcome = migrate(tree, "main.cc")

    assert OLD_INCLUDE in (tree / "main.cc").read_text()
    assert "run `nvtx-migrate main.cc CMakeLists.txt`" in outcome.findings[0]


def test_another_build_is_reported_once(tmp_path):
    tree = write(tmp_path, {"main.cc": MAIN, "Makefile": "app: main.cc\n"})
    assert "tvm-gate" in migrate(tree).findings[0]
    assert migrate(tree, "--check").status == 0


def test_an_old_submodule_stops_the_migration_until_it_is_updated(tmp_path, old_tvm):
    upstream = shutil.copytree(old_tvm, tmp_path / "tvm")
    commit(upstream)
    tree = write(tmp_path / "tree", {"main.cc": MAIN})
    commit(tree)
    git(tree, "submodule", "add", str(upstream), "3rdparty/tvm")
    before = snapshot(tree)

    outcome = migrate(tree)

    assert snapshot(tree) == before
    assert outcome.status == 1 and "update TVM first" in outcome.findings[0]
    assert migrate(tree / "3rdparty/tvm").status == 0
    assert migrate(tree).status == 0
    assert NEW_INCLUDE in (tree / "main.cc").read_text()
