"""Config files, and how flags combine with them."""

import pytest

from tests.helpers import OLD_INCLUDE, commit, git, migrate, snapshot, write

FILES = {
    "tvm.cc": OLD_INCLUDE,
    "legacy.c": "#include <nvToolsExt.h>\n",
    "vendor/tvm.cc": OLD_INCLUDE,
}
USER = OLD_INCLUDE + 'using namespace tvm::runtime;\nvoid f() { NVTXScopedRange r("f"); }\n'


@pytest.fixture(params=["nvtx-migrate.toml", "pyproject.toml"])
def configure(request, tmp_path):
    heading = "[tool.nvtx-migrate]\n" if request.param == "pyproject.toml" else ""
    return lambda text: write(tmp_path, {**FILES, request.param: heading + text})


def changed(folder, *arguments):
    before = snapshot(folder)
    outcome = migrate(folder, *arguments)
    assert outcome.status == 0, outcome.err
    return {name for name, data in snapshot(folder).items() if data != before[name]}


@pytest.mark.parametrize(
    ("config", "flags", "expected"),
    [
        ("", "", "legacy.c tvm.cc vendor/tvm.cc"),
        ('select = ["nvtx3"]', "", "legacy.c"),
        ('ignore = ["tvm"]', "", "legacy.c"),
        ('select = ["nvtx3"]', "--select tvm", "tvm.cc vendor/tvm.cc"),
        ('ignore = ["tvm"]', "--ignore nvtx3", "tvm.cc vendor/tvm.cc"),
        ('ignore = ["tvm"]', "--select tvm", "tvm.cc vendor/tvm.cc"),
        ('ignore = ["tvm"]', "--select tvm-include,tvm-name", "tvm.cc vendor/tvm.cc"),
        ('ignore = ["tvm-include"]', "--select tvm", ""),
        ('exclude = ["vendor/"]', "", "legacy.c tvm.cc"),
        ('exclude = ["vendor/"]', "--exclude *.c", "tvm.cc"),
        ('exclude = ["vendor/"]', "vendor/tvm.cc tvm.cc", "tvm.cc"),
        ('exclude = ["vendor/"]', "vendor", ""),
    ],
)
def test_config_and_flags(configure, config, flags, expected):
    assert changed(configure(config), *flags.split()) == set(expected.split())


@pytest.mark.parametrize(("flags", "is_using"), [([], True), (["--qualify=inline"], False)])
def test_a_rule_option(configure, flags, is_using):
    folder = write(configure('qualify = "using"'), {"a.cc": USER})
    assert "a.cc" in changed(folder, *flags)
    assert ("using tvm::support::" in (folder / "a.cc").read_text()) == is_using


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("exlude = []", "unknown key 'exlude'; did you mean 'exclude'?"),
        ('nvtx3_include = "probe"', "did you mean 'nvtx3-include'?"),
        ('select = ["tvm-nam"]', "unknown rule 'tvm-nam'; did you mean 'tvm-name'?"),
        ('ignore = ["nvtx"]', "did you mean 'nvtx3'?"),
        ('qualify = "use"', "did you mean 'using'?"),
        ('select = "tvm"', "must be a list of strings"),
        ("exclude = [1]", "must be a list of strings"),
        ('range-functions = "("', "not a regular expression"),
        ('verify = "build"', "cannot be set in a config file; use --verify"),
        ("clang-format = true", "cannot be set in a config file"),
        ('upstream = ".."', "cannot be set in a config file"),
        ("select = [", "Invalid"),
    ],
)
def test_a_bad_config_is_an_error_that_names_the_file(configure, config, message):
    before = snapshot(folder := configure(config))
    outcome = migrate(folder)
    assert (outcome.status, snapshot(folder)) == (2, before)
    assert ".toml: " in outcome.err and message in outcome.err


@pytest.mark.parametrize("content", [b"not [toml", b"tool = 1 # nvtx-migrate", b"# caf\xe9"])
def test_a_pyproject_without_our_table_is_not_our_concern(tmp_path, content):
    assert changed(write(tmp_path, {**FILES, "pyproject.toml": content})) == set(FILES)


def test_our_own_file_comes_before_pyproject(tmp_path):
    write(tmp_path, {"nvtx-migrate.toml": 'select = ["nvtx3"]', "pyproject.toml": '[tool.nvtx-migrate]\nselect = ["tvm"]'})  # fmt: skip
    assert changed(write(tmp_path, FILES)) == {"legacy.c"}


@pytest.mark.parametrize("has_git", [True, False])
def test_the_config_holds_in_a_subfolder(configure, has_git):
    folder = configure('exclude = ["/vendor"]')
    if has_git:
        commit(folder)
    assert changed(folder / "vendor") == set()
    assert changed(folder / "vendor", "tvm.cc") == set()


def test_a_folder_can_be_a_project_of_its_own(configure):
    folder = write(configure('exclude = ["vendor"]'), {"vendor/nvtx-migrate.toml": "root = true"})
    commit(folder)
    assert changed(folder) == {"legacy.c", "tvm.cc"}
    assert changed(folder, "vendor") == {"vendor/tvm.cc"}


def test_each_repository_has_its_own_config(tmp_path):
    top = tmp_path / "top"
    for name, config in {"a": 'select = ["nvtx3"]', "b": 'exclude = ["vendor", "*.c"]'}.items():
        commit(write(top / name, {**FILES, "nvtx-migrate.toml": config}))
    (tmp_path / "patch").write_bytes(migrate(top, "--dry-run", "a", "b").out)
    assert changed(top, "a", "b") == {"a/legacy.c", "b/tvm.cc"}
    git(top, "apply", "--reverse", tmp_path / "patch")
    assert git(top / "a", "status", "--short") == git(top / "b", "status", "--short") == ""
