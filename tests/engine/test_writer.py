"""Whatever stops a write, at whichever step, nothing is lost."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
lazy import resource

import pytest

from codemods import api
from codemods.engine.journal import locked_journal
from tests.engine.toys import rewriting
from tests.helpers import COMMAND, OLD_INCLUDE, ROOT, TESTDATA, migrate, snapshot, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="faults are injected in a fork")

HEADER = "include/tvm/runtime/nvtx.h"
MOVED = "include/tvm/support/cuda/nvtx.h"
CREATED = "empty/made/here/new.h"
JOURNAL = ".nvtx-migrate-journal"
USER = OLD_INCLUDE + 'void f() { tvm::runtime::NVTXScopedRange r("f"); }\n'
CALLS = {
    os: ("replace", "unlink", "mkdir", "rmdir", "fsync", "chmod", "link"),
    shutil: ("copyfile",),
}


def state(folder):
    folders = {p.relative_to(folder).as_posix(): None for p in folder.rglob("*") if p.is_dir()}
    return snapshot(folder) | folders


class Fork:
    """A tree whose migration edits, moves, deletes and creates."""

    def __init__(self, folder):
        self.root = folder.resolve() / "fork"
        self.reset()
        self.before, self.plans = state(self.root), api.plan(self.root)
        api.apply(self.plans)
        self.after = state(self.root)
        self.reset()

    def reset(self):
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(TESTDATA / "tvm-fork/example/before", self.root)
        write(self.root, {"app/first.cc": USER + "// LEGACY\n", "tools/last.cc": USER})
        (self.root / "empty").mkdir()

    def run(self, faults, action=None):
        """Write in a child, which meets `faults[n]` just before or after its nth call to the disk.

        Returns how the child ended, or None if it finished before the last fault.
        """
        if pid := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            return {0: "done", 2: "error", 3: "interrupted", 4: None, -9: "killed"}.get(code, code)
        code, steps = 1, itertools.count()

        def wrap(call):
            def wrapped(*arguments, **options):
                faults.get(next(steps), bool)()
                result = call(*arguments, **options)
                faults.get(next(steps), bool)()
                return result

            return wrapped

        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            for number in (signal.SIGTERM, signal.SIGHUP):  # The tests may run under nohup.
                signal.signal(number, signal.SIG_DFL)
            for module, names in CALLS.items():
                for name in names:
                    setattr(module, name, wrap(getattr(module, name)))
            try:
                action() if action else api.apply(self.plans)
                code = 0
            except api.MigrationError:
                code = 2
            except KeyboardInterrupt:
                code = 3
            code = code if next(steps) > max(faults, default=-1) else 4
        finally:
            os._exit(code)

    def at_each_step(self, fault, action=None):
        for step in itertools.count():
            self.reset()
            if (ending := self.run({step: fault}, action)) is None:
                assert step > 30
                return
            yield ending

    def assert_files_are_whole(self):
        files = {n: data for n, data in snapshot(self.root).items() if ".nvtx-migrate-" not in n}
        assert all(data in (self.before.get(n), self.after.get(n)) for n, data in files.items())
        assert {"app/first.cc", "tools/last.cc"} <= set(files)
        assert HEADER in files or MOVED in files

    def assert_second_run_finishes(self):
        assert migrate(self.root).status == 0
        assert state(self.root) == self.after


@pytest.fixture
def fork(tmp_path, monkeypatch, toy_family):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # There are hundreds of writes.
    toy_family(create=rewriting(creates=(api.NewFile(CREATED, b"new\n"),)))
    return Fork(tmp_path)


def fail(number):
    def fault(*_):
        raise OSError(number, os.strerror(number))

    return fault


def send(number):
    return lambda: os.kill(os.getpid(), number)


def refuse_to_replace(name):
    replace = os.replace
    os.replace = lambda old, new: fail(errno.EIO)() if Path(new).name == name else replace(old, new)


def test_the_example_edits_moves_deletes_and_creates(fork):
    assert [(file.path, file.new_path) for file in fork.plans[0].files] == [
        ("app/first.cc", "app/first.cc"),
        (HEADER, MOVED),
        ("src/runtime/nvtx.cc", None),
        ("tools/last.cc", "tools/last.cc"),
        (CREATED, CREATED),
    ]
    assert "src" not in fork.after


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EACCES], ids=errno.errorcode.get)
def test_an_error_at_each_step(fork, number):
    undone = 0
    for ending in fork.at_each_step(fail(number)):
        assert ending in ("error", "done")
        if state(fork.root) == fork.before:
            assert ending == "error"
            undone += 1
            continue
        # The error came while tidying up.
        files = {n: data for n, data in snapshot(fork.root).items() if ".nvtx-migrate-" not in n}
        assert files == {n: data for n, data in fork.after.items() if data is not None}
        assert migrate(fork.root).status == 0
        assert snapshot(fork.root) == files
    assert undone > 30


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_at_each_step(fork, name):
    number, outcomes = getattr(signal, name), set()
    for ending in fork.at_each_step(send(number)):
        assert ending == ("interrupted" if name == "SIGINT" else -number)
        outcomes.add([fork.before, fork.after].index(state(fork.root)))
    assert outcomes == {0, 1}


def test_a_kill_at_each_step(fork):
    for ending in fork.at_each_step(send(signal.SIGKILL)):
        assert ending == "killed"
        fork.assert_files_are_whole()
        fork.assert_second_run_finishes()


@pytest.mark.parametrize("is_creation_first", [False, True])
def test_a_kill_at_each_step_of_taking_a_write_back(fork, is_creation_first):
    fork.plans[0] = fork.plans[0]._replace(files=fork.plans[0].files[:: 1 - 2 * is_creation_first])

    def action():
        refuse_to_replace("first.cc" if is_creation_first else "new.h")
        api.apply(fork.plans)

    for _ in fork.at_each_step(send(signal.SIGKILL), action):
        fork.assert_files_are_whole()
        fork.assert_second_run_finishes()


def kill_before_replacing(fork, name):
    def action():
        replace, kill = os.replace, send(signal.SIGKILL)
        os.replace = lambda old, new: kill() if Path(new).name == name else replace(old, new)
        api.apply(fork.plans)

    assert fork.run({}, action) == "killed"


def test_a_kill_at_each_step_of_the_second_run(fork):
    for step in itertools.count():
        fork.reset()
        kill_before_replacing(fork, "nvtx.h")
        if not fork.run({step: send(signal.SIGKILL)}, lambda: api.recover(fork.root)):
            break
        fork.assert_files_are_whole()
        fork.assert_second_run_finishes()
    assert step > 10


@pytest.mark.parametrize("edited", [HEADER, "src/runtime/nvtx.cc", "app/first.cc", "tools/last.cc"])
def test_an_edit_after_a_kill_survives(fork, edited):
    kill_before_replacing(fork, "nvtx.h")
    path = fork.root / edited
    path.write_bytes(path.read_bytes().replace(b";", b"; /* mine */", 1))
    assert migrate(fork.root).status == 0
    files = snapshot(fork.root)
    assert set(files) == {name for name, data in fork.after.items() if data is not None}
    assert b"(void)label" in files[MOVED]
    assert b"/* mine */" in files.get(edited, files[MOVED])


def test_a_failed_write_removes_the_files_and_folders_that_it_made(fork):
    def action():
        refuse_to_replace("first.cc")
        api.apply([fork.plans[0]._replace(files=fork.plans[0].files[::-1])])

    assert fork.run({}, action) == "error"
    assert state(fork.root) == fork.before


def test_a_file_made_after_a_kill_is_not_replaced_by_the_new_one(fork):
    kill_before_replacing(fork, "new.h")
    write(fork.root, {CREATED: "int mine;"})
    outcome = migrate(fork.root)
    assert outcome.status == 1 and "which it would create" in outcome.err
    assert (fork.root / CREATED).read_text() == "int mine;"
    assert "LEGACY" in (fork.root / "app/first.cc").read_text()


def test_a_staged_file_that_is_damaged_is_not_put_in_place(fork):
    kill_before_replacing(fork, "last.cc")
    (staged,) = fork.root.glob("tools/*.new")
    staged.write_bytes(b"")
    fork.assert_second_run_finishes()


def test_a_dry_run_reports_a_killed_write_and_leaves_it(fork):
    kill_before_replacing(fork, "last.cc")
    killed = state(fork.root)
    assert "a write was interrupted" in migrate(fork.root, "--dry-run").err
    assert migrate(fork.root, "--check").status == 1
    assert state(fork.root) == killed
    assert "finished an interrupted write of 2 files" in migrate(fork.root).err


@pytest.mark.parametrize("folder", [".", "app", "include/tvm", "src/runtime", "tools", "empty"])
def test_a_read_only_folder(fork, folder, monkeypatch):
    (fork.root / folder).chmod(0o555)
    is_root, nobody = os.geteuid() == 0, 65534

    def action():
        if is_root:  # whom modes do not bind
            for path in [fork.root, *fork.root.rglob("*")]:
                os.chown(path, nobody, nobody)
            os.chdir(fork.root)
            os.setgid(nobody)
            os.setuid(nobody)
        # By a relative path, since the folders above may be closed to that user.
        api.apply([fork.plans[0]._replace(root=".")])

    monkeypatch.chdir(fork.root)
    monkeypatch.setattr("codemods.engine.steps.relative", lambda path, _: path)
    assert fork.run({}, action) == "error"
    assert state(fork.root) == fork.before
    (fork.root / folder).chmod(0o755)
    assert fork.run({}, action) == "done"
    assert snapshot(fork.root)[MOVED] == fork.after[MOVED]


def test_a_write_that_the_system_cuts_short(fork):
    def action():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
        api.apply(fork.plans)

    assert fork.run({}, action) == "error"
    assert state(fork.root) == fork.before


@pytest.mark.parametrize(
    "change",
    [{"tools/last.cc": "int mine;"}, {MOVED: "int mine;"}, {CREATED: ""}, {"app/first.cc": None}],
)
def test_a_change_since_the_plan_stops_the_write(fork, change):
    changed = state(write(fork.root, change))
    with pytest.raises(api.MigrationError, match=f"{next(iter(change))} changed since it was read"):
        api.apply(fork.plans)
    assert state(fork.root) == changed


def test_a_file_that_became_a_link_stops_the_write(fork):
    (fork.root / "app/first.cc").unlink()
    (fork.root / "app/first.cc").symlink_to("../tools/last.cc")
    with pytest.raises(api.MigrationError, match="changed since it was read"):
        api.apply(fork.plans)
    assert (fork.root / "app/first.cc").is_symlink()


def test_the_working_directory_is_not_removed(fork):
    assert migrate(fork.root / "src/runtime", "../..").status == 0
    assert os.listdir(fork.root / "src/runtime") == []


def test_a_live_write_is_not_taken_for_a_killed_one(fork):
    with locked_journal(str(fork.root / JOURNAL)):
        outcome = migrate(fork.root)
    assert outcome.status == 2
    assert "another nvtx-migrate is writing" in outcome.err
    assert state(fork.root) == fork.before


def test_a_file_system_without_locks(fork, monkeypatch):
    monkeypatch.setattr(sys.modules["portalocker.portalocker"], "LOCKER", fail(errno.ENOSYS))
    fork.assert_second_run_finishes()


def test_a_lock_that_fails_otherwise_stops_the_write(fork, monkeypatch):
    monkeypatch.setattr(sys.modules["portalocker.portalocker"], "LOCKER", fail(errno.EIO))
    outcome = migrate(fork.root)
    assert (outcome.status, state(fork.root)) == (2, fork.before)
    assert "cannot lock" in outcome.err


@pytest.mark.parametrize("arguments", [[], ["--dry-run"], ["--format=json"], ["--list-rules"]])
@pytest.mark.parametrize("closed", ["stdout", "stderr"])
def test_a_closed_pipe_changes_nothing_about_the_run(fork, arguments, closed):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    result = subprocess.run([*COMMAND, *arguments], cwd=fork.root, env=environment, **streams)
    os.close(writer)
    assert result.returncode == 0
    assert b"Error" not in (result.stderr or b"")
    is_write = arguments in ([], ["--format=json"])
    assert (MOVED in state(fork.root)) == is_write
    assert is_write or state(fork.root) == fork.before
