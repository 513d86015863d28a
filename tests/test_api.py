"""The Python API."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from codemods import api
from tests.helpers import NEW_INCLUDE, OLD_INCLUDE, ROOT, commit, migrate, run, snapshot, write


def test_plan_inspect_diff_apply(tmp_path, capfd):
    before = snapshot(write(tmp_path, {"a.cc": OLD_INCLUDE, "b.cc": OLD_INCLUDE.encode("utf-16")}))
    [plan] = plans = api.plan(tmp_path)
    [file], [change], [finding] = plan.files, plan.changes, plan.findings
    assert (file.path, file.old, file.new) == ("a.cc", OLD_INCLUDE.encode(), NEW_INCLUDE.encode())
    assert (change.rule, change.place.path, change.place.line) == ("tvm-include", "a.cc", 1)
    assert finding.place.path == "b.cc"
    assert api.diff(plans) == migrate(tmp_path, "--dry-run").out
    assert snapshot(tmp_path) == before
    api.apply(plans)
    assert snapshot(tmp_path) == before | {"a.cc": file.new}
    assert api.diff(api.plan([tmp_path])) == b""
    assert capfd.readouterr() == ("", "")


def test_settings(tmp_path):
    write(tmp_path, {"a.cc": OLD_INCLUDE, "b.cc": OLD_INCLUDE})
    [plan] = api.plan(str(tmp_path), api.Settings(select=["tvm"], exclude=["a.*"]))
    assert [file.path for file in plan.files] == ["b.cc"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (api.Settings(exclude="vendor"), "must be a list"),
        (api.Settings(select=["tmv"]), "did you mean 'tvm'"),
        (api.Settings(qualify="inlined"), "did you mean 'inline'"),
        (api.Settings(follow="a..b"), "needs --upstream"),
    ],
)
def test_bad_settings(tmp_path, settings, message):
    with pytest.raises(api.MigrationError, match=message):
        api.plan(tmp_path, settings)


def test_no_paths_give_no_plans():
    assert (api.plan([]), api.diff([]), api.recover([])) == ([], b"", 0)


def test_a_failure_says_which_projects_were_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        commit(write(tmp_path / name, {"a.cc": OLD_INCLUDE}))
    plans = api.plan(["a", "b"])
    write(tmp_path, {"b/a.cc": "int mine;"})
    with pytest.raises(api.MigrationError, match=r"^b: .*\(already migrated: a\)"):
        api.apply(plans)
    assert (tmp_path / "a/a.cc").read_text() == NEW_INCLUDE


def test_apply_in_a_thread(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(api.apply, api.plan(write(tmp_path, {"a.cc": OLD_INCLUDE}))).result()
    assert snapshot(tmp_path) == {"a.cc": NEW_INCLUDE.encode()}


def test_apply_gives_the_signal_handlers_back(tmp_path):
    handler = signal.getsignal(signal.SIGINT)
    api.apply(api.plan(write(tmp_path, {"a.cc": OLD_INCLUDE})))
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.skipif(os.name != "posix", reason="imitates a system that is not POSIX")
def test_no_posix_only_call_is_needed(tmp_path):
    program = """if True:
        import os, pathlib, shutil, signal, subprocess, sys
        for name in "chown fchmod fork getuid geteuid killpg O_NOFOLLOW O_DIRECTORY".split():
            vars(os).pop(name, None)
        del signal.SIGHUP, signal.SIGKILL, signal.SIGPIPE, signal.pthread_sigmask
        import portalocker  # It has its own ways on each system.
        sys.modules.update(fcntl=None, pwd=None, grp=None, resource=None, termios=None)
        from codemods import api
        sys.platform = "win32"
        api.apply(api.plan(sys.argv[1]))
    """
    names = [f"{number}.cc" for number in range(300)]  # enough to be shared among processes
    run(sys.executable, "-c", program, write(tmp_path, dict.fromkeys(names, OLD_INCLUDE)), cwd=ROOT)
    assert snapshot(tmp_path) == dict.fromkeys(names, NEW_INCLUDE.encode())
