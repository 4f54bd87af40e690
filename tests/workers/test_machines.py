"""Containers and Windows, as far as Linux can act their part."""

import contextlib
import io
import os
import signal
import sys
import tempfile
import weakref
from pathlib import Path
from types import SimpleNamespace

import mslex
import psutil
import pytest

from chickensim.store.run_folder import command_for
from chickensim.text import files, temporary, wording
from chickensim.workers import supervisor
from chickensim.workers.bot_limits import Limits
from chickensim.workers.pool import usable_cores
from chickensim.workers.supervisor import Supervisor, WorkerLost


def as_on_windows(**changes):
    return SimpleNamespace(**{**vars(sys), "platform": "win32", **changes})


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("400000 100000", 4), ("max 100000", 64)])
def test_the_default_jobs_keep_within_a_containers_quota(monkeypatch, quota, cores):
    usable_cores()
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 64)
        patch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)))
        patch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
        patch.setattr("builtins.open", lambda path: io.StringIO(quota))
        found = usable_cores()
    assert found == cores


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (100, b"old")])
def test_a_refused_rename_is_tried_again_and_loses_nothing(monkeypatch, tmp_path, refusals, content):
    def replace(draft, path):
        if next(attempts) < refusals:
            raise PermissionError(13, "Access is denied")
        os.rename(draft, path)  # noqa: PTH104

    attempts = iter(range(100))
    (tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda seconds: None))
    with pytest.raises(PermissionError) if content == b"old" else contextlib.nullcontext():
        files.write_whole(tmp_path / "file", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": content}


def test_commands_are_quoted_for_the_shell_of_windows(monkeypatch):
    monkeypatch.setattr(wording, "sys", as_on_windows())
    assert command_for("resume", Path(r"results\runs\one")) == r"chickensim resume results\runs\one"
    assert command_for("resume", Path(r"My Runs\it's")) == r'''chickensim resume "My Runs\it's"'''
    bots = ["a&b.py", 'mine.py:name="x y"', "50%.py"]
    assert mslex.split(wording.command_text("watch", bots)) == ["chickensim", "watch", *bots]


def test_the_worker_is_watched_and_not_its_launcher_and_no_file_is_left(monkeypatch, tmp_path):
    def cleanup(folder):
        mapped_at_cleanup.append(heartbeat() is not None)
        remove(folder)

    launcher = Path(sys.prefix, "bin", "launcher")
    windows = as_on_windows(executable=str(launcher), prefix="venv", _base_executable=sys._base_executable)
    mapped_at_cleanup, remove = [], temporary.remove_tree
    monkeypatch.setattr(supervisor, "sys", windows)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(temporary, "remove_tree", cleanup)
    with contextlib.closing(Supervisor(Limits(), print)) as watcher:
        assert watcher.run(os.getppid, None, ()) == os.getpid()
        assert watcher.run(eval, None, ("__import__('sys').prefix",)) == sys.prefix
        heartbeat = weakref.ref(watcher._open_heartbeat())
    assert mapped_at_cleanup == [False]
    assert not list(tmp_path.iterdir())


def test_a_worker_that_was_stopped_between_tasks_is_replaced(monkeypatch):
    monkeypatch.setattr(supervisor, "_STOPPED_SECONDS", 0.2)
    with contextlib.closing(Supervisor(Limits(), print)) as watcher:
        pid = watcher.run(os.getpid, None, ())
        psutil.Process(pid).send_signal(signal.SIGSTOP)
        with pytest.raises(WorkerLost, match="was stopped from outside"):
            watcher.run(os.getpid, None, ())
        assert watcher.run(os.getpid, None, ()) != pid
