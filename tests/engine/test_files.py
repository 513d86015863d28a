"""Modes, links, encodings and names."""

import os
import shutil
import stat
import sys

import pytest

from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, TESTDATA, commit, git, migrate, snapshot, write

OLD, NEW = OLD_INCLUDE.encode(), NEW_INCLUDE.encode()
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.fixture(params=["tracked", "untracked", "no git"])
def project(request, tmp_path):
    def make(files):
        folder = write(tmp_path / "project", {"README": ""})
        if request.param == "untracked":
            commit(folder)
        write(folder, files)
        if request.param == "tracked":
            commit(folder)
        return folder

    return make


@posix
@pytest.mark.parametrize("mode", [0o755, 0o600, 0o444], ids=oct)
def test_modes_and_owners_stay(tmp_path, mode):
    folder = shutil.copytree(TESTDATA / "tvm-fork/example/before", tmp_path / "fork")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for name in snapshot(write(folder, {"a.cc": OLD})):
        os.chown(folder / name, *owner)
        os.chmod(folder / name, mode)
    assert migrate(folder).status == 0
    for name in ("a.cc", "include/tvm/support/cuda/nvtx.h"):
        status = os.stat(folder / name)
        assert (stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid) == (mode, *owner)


@posix
@pytest.mark.parametrize("named", [".", "link.cc", "linked/a.cc", "linked"])
def test_a_link_inside_the_tree_stays_a_link(project, named):
    folder = project({"src/a.cc": OLD})
    (folder / "link.cc").symlink_to("src/a.cc")
    (folder / "linked").symlink_to("src")
    assert migrate(folder, named).status == 0
    assert (folder / "link.cc").is_symlink()
    assert (folder / "src/a.cc").read_bytes() == NEW


@posix
@pytest.mark.parametrize("named", [".", "link.cc"])
def test_nothing_outside_the_tree_is_written(project, tmp_path, named):
    outside, folder = write(tmp_path / "outside", {"a.cc": OLD}), project({})
    (folder / "link.cc").symlink_to(outside / "a.cc")
    (folder / "linked").symlink_to(outside)
    outcome = migrate(folder, named)
    assert (outcome.status, snapshot(outside)) == (1, {"a.cc": OLD})
    assert (folder / "link.cc").is_symlink()
    [finding] = outcome.findings
    assert finding.startswith("link.cc:1:") and "it is a link to" in finding


@posix
@pytest.mark.parametrize("named", [["."], ["a.cc", "broken.cc", "loop.cc", "pipe.cc"]])
def test_what_is_no_file_is_passed_over(project, named):
    folder = project({"a.cc": OLD})
    (folder / "broken.cc").symlink_to("nowhere")
    (folder / "loop.cc").symlink_to("loop.cc")
    os.mkfifo(folder / "pipe.cc")
    assert migrate(folder, *named).status == 0
    assert (folder / "a.cc").read_bytes() == NEW


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("start", ["\ufeff", "", "\ufeff// 範囲\r\n"])
def test_utf_16_gets_a_finding_if_it_needs_a_change(project, encoding, start):
    texts = {"old.cc": OLD_INCLUDE, "new.cc": NEW_INCLUDE}
    folder = project({name: (start + text).encode(encoding) for name, text in texts.items()})
    before = snapshot(folder)
    for named in (["."], texts):
        outcome = migrate(folder, *named)
        assert (outcome.status, snapshot(folder)) == (1, before)
        [finding] = outcome.findings
        assert finding.startswith("old.cc:") and "UTF-16" in finding


def assert_patch_and_write_give(folder, expected):
    copy = shutil.copytree(folder, folder.with_name("copy"))
    patch = folder.with_name("patch")
    patch.write_bytes(migrate(folder, "--dry-run").out)
    git(copy, "apply", "--whitespace=nowarn", patch)
    assert migrate(folder).status == 0
    assert snapshot(folder) == snapshot(copy) == {"README": b"", **expected}
    assert migrate(folder, "--check").status == 0


def test_every_other_byte_stays(project):
    shapes = [
        lambda line: b"\xef\xbb\xbf" + line,
        lambda line: b"// caf\xe9 \x83\x5c.\n" + line + b"\x0c\nint a;",
        lambda line: b"int a;\n" + line.replace(b"\n", b"\r\n") + b"int b;\r",
        lambda line: b"int a;\r" + line.replace(b"\n", b"\r"),
        lambda line: line.rstrip(),
    ]
    folder = project({f"{n}.cc": shape(OLD) for n, shape in enumerate(shapes)})
    assert_patch_and_write_give(folder, {f"{n}.cc": shape(NEW) for n, shape in enumerate(shapes)})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of the names")
def test_odd_names(project):
    stems = ["a b", " a", "it's", 'say "a"', "-a", "--check", "caf\udce9", "範囲", "a\nb", "a\tb", "a\\b", ":(a)*", "a b/ c", "n" * 250]  # fmt: skip
    names = [f"{stem}.cc" for stem in stems]
    folder = project(dict.fromkeys(names, OLD))
    assert len(migrate(folder, "--check", "--", *names).findings) == len(names)
    assert_patch_and_write_give(folder, dict.fromkeys(names, NEW))
